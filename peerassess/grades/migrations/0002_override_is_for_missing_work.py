from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grades", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="override",
            name="is_for_missing_work",
            field=models.BooleanField(default=False),
        ),
    ]
