import django.core.validators
import django.db.models.deletion
import peerassess.fields
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0006_feedback_items_and_teammates'),
        ('courses', '0005_declined_request'),
        ('reviews', '0006_allocated_at'),
        ('submissions', '0008_revisions'),
    ]

    operations = [
        migrations.AddField(
            model_name='rating',
            name='counted_helpfulness',
            field=models.PositiveSmallIntegerField(blank=True, choices=[(1, 'Not helpful'), (2, 'Somewhat helpful'), (3, 'Very helpful')], null=True),
        ),
        migrations.AddField(
            model_name='rating',
            name='reply',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='rating',
            name='reply_removed_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='review',
            name='comment_words',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='review',
            name='first_finished_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='review',
            name='repeats_comment',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='staffscore',
            name='items',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='staffscore',
            name='revised_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name='score',
            name='value',
            field=models.DecimalField(blank=True, decimal_places=2, max_digits=4, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(Decimal('10'))]),
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(default=peerassess.fields.random_id, max_length=40)),
                ('anchor', models.JSONField(blank=True, null=True)),
                ('text', models.TextField()),
                ('answer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='submissions.answer')),
                ('criterion', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='assignments.criterion')),
                ('marker', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='courses.membership')),
                ('prompt', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='assignments.commentprompt')),
                ('review', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='reviews.review')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.CheckConstraint(condition=models.Q(('review__isnull', True), ('marker__isnull', True), _connector='XOR'), name='comment_has_one_writer'), models.UniqueConstraint(fields=('review', 'key'), name='one_comment_a_key_of_a_review'), models.UniqueConstraint(fields=('marker', 'answer', 'key'), name='one_comment_a_key_of_a_marker'), models.UniqueConstraint(fields=('review', 'criterion'), name='one_comment_a_criterion'), models.UniqueConstraint(fields=('review', 'prompt'), name='one_comment_a_prompt')],
            },
        ),
    ]
