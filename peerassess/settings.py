"""Everything an operator can set is an environment variable; docs/operators.md lists them."""

import secrets
import ssl
import sys
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import platformdirs
from csp.constants import NONE, SELF

django_stubs_ext.monkeypatch()  # Lets annotations such as `Page[Any]` be evaluated.
env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("PEERASSESS_DATA", "") or platformdirs.user_data_dir("peerassess")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(48))
    return path.read_text()


SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret_key()
DEBUG = False

SITE_URL = env.str("SITE_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = env.bool("HSTS_SUBDOMAINS", default=True)
    SECURE_HSTS_PRELOAD = env.bool("HSTS_PRELOAD", default=SECURE_HSTS_INCLUDE_SUBDOMAINS)

INSTALLED_APPS = [
    "peerassess.jobs",
    "peerassess.accounts",
    "peerassess.courses",
    "peerassess.assignments",
    "peerassess.submissions",
    "peerassess.reviews",
    "peerassess.runs",
    "peerassess.groups",
    "peerassess.grades",
    "peerassess.workflows",
    "peerassess.lms.transfers",
    "peerassess.lms.lti",
    "peerassess.web",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "template_partials",
]

MIDDLEWARE = [
    "peerassess.web.middleware.one_moment_a_request",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "peerassess.web.repeats.answer_repeats",
    "peerassess.web.middleware.RefusalMiddleware",
]

ROOT_URLCONF = "peerassess.urls"
WSGI_APPLICATION = "peerassess.wsgi.application"
WEB_SERVER = f"peerassess.cli.web_server.with_{'gunicorn' if sys.platform == 'linux' else 'waitress'}"
REQUEST_TIMEOUT = env.int("REQUEST_TIMEOUT", 120)

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "peerassess.web.templatetags.interface",
                "peerassess.web.templatetags.writing",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "peerassess.web.forms.FormRenderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Served from where they are installed, so that there is no collecting step to forget.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "files"
MAX_MEDIA_MB = env.int("MAX_MEDIA_MB", 500)
VECTOR_ROOT = DATA_DIR / "vectors"

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL") | {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "peerassess.sqlite3"}}
# Writers queue up instead of failing, an acknowledged write survives a power cut,
# and what is erased is overwritten.
SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"] |= {"OPTIONS": SQLITE_OPTIONS, "CONN_MAX_AGE": 300}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In the database, so that every process shares it and students can go on while the broker is down.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "progress": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "progress",
        "TIMEOUT": None,
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 5000}},
}

CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}"
CELERY_TASK_IGNORE_RESULT = True
# Sending gives up at once, so that no request waits for a broker that is down. Workers keep trying.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
if not CELERY_BROKER_URL.startswith("sqla+"):
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 2, "socket_timeout": 10}
    CELERY_WORKER_DISABLE_PREFETCH = True  # A busy worker holds back no run that an idle one could take.
if CELERY_BROKER_URL.startswith("rediss:"):  # Unless the URL has options of its own, Celery checks nothing.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "chores"
CELERY_WORKER_POOL = "threads"  # Jobs get processes of their own, which a forked worker may not start.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # It affects none; unset, Celery warns.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # It keeps no state: sweeps find what is due in the database.

# NAME=FILE_OR_MODEL, ...: fastText's vectors, an offline copy for an encoder, or a further sentence encoder.
ENCODER_MODELS = env.dict("ENCODER_MODELS", default={})

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "peerassess.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"peerassess": {"level": "INFO"}, "waitress.queue": {"level": "ERROR"}},
}

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
# A password in the second form is hashed anew when its owner signs in.
PASSWORD_HASHERS = [
    "peerassess.accounts.hashers.OwaspArgon2Hasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in {
        "MinimumLength": {"min_length": 10},
        "CommonPassword": {},
        "NumericPassword": {},
        "UserAttributeSimilarity": {"user_attributes": ["username", "name", "email"]},
    }.items()
]
ACCOUNT_ADAPTER = "peerassess.web.accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_EMAIL_VERIFICATION = "none"  # An address is optional, and `User.email_is_verified` is our own.
# For each account and never for an address, which a whole lecture hall may share.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "10/5m/key"}

SOCIALACCOUNT_ADAPTER = "peerassess.web.accounts.adapters.ProviderAdapter"
OIDC_LOGIN_CLAIM = env.str("OIDC_LOGIN_CLAIM", "")
OIDC_TRUSTED_DOMAINS = env.str("OIDC_TRUSTED_DOMAINS", "").lower().replace(",", " ").split()
if env.str("OIDC_URL", ""):
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APP": {
                "provider_id": "sso",
                "name": env.str("OIDC_NAME", "single sign-on"),
                "client_id": env.str("OIDC_CLIENT_ID"),
                "secret": env.str("OIDC_CLIENT_SECRET"),
                "settings": {
                    "server_url": env.str("OIDC_URL").rstrip("/"),
                    "oauth_pkce_enabled": True,
                    "token_auth_method": env.str("OIDC_TOKEN_AUTH", ""),
                },
            }
        }
    }

SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_MAIL:
    vars().update(env.email_url("EMAIL_URL"))
    if env.str("EMAIL_URL").startswith("smtp"):
        EMAIL_BACKEND = "peerassess.courses.smtp.SiteMailBackend"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"peerassess@{urlsplit(SITE_URL).hostname}"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["peerassess.api.authentication.PersonalToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["peerassess.api.authentication.Throttle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "peerassess.api.formats.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "peerassess.api.errors.as_error",
    "COERCE_DECIMAL_TO_STRING": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "peerassess API",
    "VERSION": "1",
    "DESCRIPTION": "Make a token on your profile page, and send it as `Authorization: Bearer TOKEN`.",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["peerassess.api.reference.tighten"],
    "SORT_OPERATIONS": False,
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"
