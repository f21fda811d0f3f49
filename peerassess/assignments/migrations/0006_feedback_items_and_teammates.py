import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0005_excusals_and_first_rules'),
        ('courses', '0005_declined_request'),
    ]

    operations = [
        migrations.CreateModel(
            name='CommentPrompt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('text', models.CharField(max_length=300, verbose_name='prompt')),
            ],
            options={
                'ordering': ['position', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='ItemChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('after', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('scores', models.PositiveIntegerField()),
                ('moved', models.PositiveIntegerField()),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='RubricItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('text', models.CharField(max_length=300, verbose_name='text')),
                ('points', models.DecimalField(decimal_places=2, max_digits=6, validators=[django.core.validators.MinValueValidator(-1000), django.core.validators.MaxValueValidator(1000)], verbose_name='points')),
                ('is_deleted', models.BooleanField(default=False)),
            ],
            options={
                'ordering': ['number', 'pk'],
            },
        ),
        migrations.AddField(
            model_name='assignment',
            name='asks_criterion_comments',
            field=models.BooleanField(default=False, verbose_name='ask for a comment on each criterion'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='auto_release_at',
            field=models.DateTimeField(blank=True, null=True, verbose_name='release grades automatically on'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='gives_credit',
            field=models.BooleanField(default=False, verbose_name='give credit for taking part'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='helpfulness_weight',
            field=models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MaxValueValidator(100)], verbose_name='share of the grade as reviewer for helpfulness, in percent'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='min_comment_words',
            field=models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MaxValueValidator(1000)], verbose_name='different words that a review must have'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='rates_teammates',
            field=models.BooleanField(default=False, verbose_name="teammates rate each other's contribution"),
        ),
        migrations.AddField(
            model_name='assignment',
            name='rating_days',
            field=models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(60)], verbose_name='days to rate the comments'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='revises',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='revisions', to='assignments.assignment'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='same_reviewers',
            field=models.BooleanField(default=False, verbose_name="ask the draft's reviewers again"),
        ),
        migrations.AddField(
            model_name='assignment',
            name='teammate_cap',
            field=models.PositiveSmallIntegerField(default=20, validators=[django.core.validators.MaxValueValidator(100)], verbose_name='largest change to a grade, in percent'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='teammate_days',
            field=models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(60)], verbose_name='days to rate teammates'),
        ),
        migrations.AddField(
            model_name='question',
            name='items_start',
            field=models.CharField(choices=[('full', 'Full marks, and items take points off'), ('zero', 'Zero, and items add points')], default='full', max_length=10, verbose_name='a score starts from'),
        ),
        migrations.AddField(
            model_name='question',
            name='points',
            field=models.DecimalField(blank=True, decimal_places=2, max_digits=6, null=True, validators=[django.core.validators.MinValueValidator(Decimal('0.01')), django.core.validators.MaxValueValidator(1000)], verbose_name='staff score it out of'),
        ),
        migrations.AddField(
            model_name='question',
            name='revises',
            field=models.ForeignKey(blank=True, editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='assignments.question'),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='mode',
            field=models.CharField(choices=[('peers', 'Students review each other'), ('staff', 'Staff grade it, in groups of similar answers'), ('feedback', 'Nobody: students give each other feedback, without grades')], default='peers', max_length=10, verbose_name='who grades'),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='use_text',
            field=models.BooleanField(default=True, verbose_name='let the grades of similar answers adjust each grade'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(('rates_teammates', False), ('in_teams', True), _connector='OR'), name='only_teams_rate_teammates', violation_error_message='Teammates can rate each other only where teams hand in together.'),
        ),
        migrations.AddField(
            model_name='commentprompt',
            name='question',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comment_prompts', to='assignments.question'),
        ),
        migrations.AddField(
            model_name='itemchange',
            name='actor',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.membership'),
        ),
        migrations.AddField(
            model_name='itemchange',
            name='question',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='item_changes', to='assignments.question'),
        ),
        migrations.AddField(
            model_name='rubricitem',
            name='question',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rubric_items', to='assignments.question'),
        ),
        migrations.AddField(
            model_name='itemchange',
            name='item',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='assignments.rubricitem'),
        ),
        migrations.AddConstraint(
            model_name='rubricitem',
            constraint=models.UniqueConstraint(condition=models.Q(('is_deleted', False)), fields=('question', 'number'), name='one_item_a_number'),
        ),
    ]
