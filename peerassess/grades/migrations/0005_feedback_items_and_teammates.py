import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0006_feedback_items_and_teammates'),
        ('courses', '0005_declined_request'),
        ('grades', '0004_released_result'),
        ('runs', '0007_name_similar_answers'),
        ('submissions', '0008_revisions'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='held_back',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='release',
            name='holds_back',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='release',
            name='released_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.membership'),
        ),
        migrations.CreateModel(
            name='AutoRelease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('under-way', 'Under way'), ('released', 'Released'), ('stopped', 'Nothing was released'), ('replaced', 'An instructor released the grades first')], default='under-way', max_length=10)),
                ('restarts', models.PositiveSmallIntegerField(default=0)),
                ('obstacles', models.JSONField(default=list)),
                ('ended_at', models.DateTimeField(null=True)),
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='auto_release', to='assignments.assignment')),
                ('release', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='grades.release')),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='TeamAssessment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('note', models.TextField(blank=True)),
                ('saved_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('rater', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='team_assessments', to='courses.membership')),
                ('submission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='team_assessments', to='submissions.submission')),
            ],
        ),
        migrations.CreateModel(
            name='TeammateRating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.PositiveSmallIntegerField(choices=[(0, 'Nothing'), (1, 'Much less'), (2, 'A little less'), (3, 'A fair share'), (4, 'A little more'), (5, 'Much more')])),
                ('assessment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='teammate_ratings', to='grades.teamassessment')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.membership')),
            ],
        ),
        migrations.CreateModel(
            name='FactorDecision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.DecimalField(decimal_places=2, max_digits=3)),
                ('is_changed', models.BooleanField(default=False)),
                ('reason', models.TextField(blank=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='factor_decisions', to='courses.membership')),
                ('submission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='factor_decisions', to='submissions.submission')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('submission', 'member'), name='one_factor_an_author')],
            },
        ),
        migrations.AddConstraint(
            model_name='teamassessment',
            constraint=models.UniqueConstraint(fields=('submission', 'rater'), name='one_assessment_a_rater'),
        ),
        migrations.AddConstraint(
            model_name='teammaterating',
            constraint=models.UniqueConstraint(fields=('assessment', 'member'), name='one_rating_a_teammate'),
        ),
    ]
