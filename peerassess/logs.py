"""Log lines as JSON, without what people wrote and without the tokens that links carry."""

import json
import logging
import traceback
from datetime import UTC, datetime
from http.client import responses

from django.db import InterfaceError, OperationalError
from kombu.exceptions import OperationalError as BrokerError

from peerassess.disk import full_disk_behind

MAX_MESSAGE_LENGTH = 500
# These speak of the machine. Any other error may quote the data that it stumbled over.
QUOTABLE_ERRORS = (ConnectionError, TimeoutError, ImportError, InterfaceError, OperationalError, BrokerError)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
        }
        message = record.getMessage()
        if error := record.exc_info and record.exc_info[1]:
            line["error"] = kind = type(error).__name__
            line["stack"] = [
                f"{frame.filename}:{frame.lineno} in {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
            if disk := full_disk_behind(error):
                line["cause"] = f"No room is left on {disk}"
            elif isinstance(error, QUOTABLE_ERRORS):
                line["cause"] = str(error).partition("\n")[0]  # PostgreSQL goes on to quote rows.
            for quotation in filter(None, [repr(error), str(error)]):
                message = message.replace(quotation, kind)
        if request := getattr(record, "request", None):
            # The route's pattern stands in for the path, which Django puts in the message.
            match, status = getattr(request, "resolver_match", None), getattr(record, "status_code", 0)
            line |= {"method": getattr(request, "method", None), "route": match and match.route}
            line["status"], message = status, responses.get(status, "")
        elif record.name in ("waitress", "gunicorn.error"):
            message = message.partition(" /")[0]
        return json.dumps(
            line | getattr(record, "facts", {}) | {"message": message[:MAX_MESSAGE_LENGTH]}, default=str
        )
