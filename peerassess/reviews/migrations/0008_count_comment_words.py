from collections import Counter
from itertools import groupby

from django.db import migrations

from peerassess.word_count import plain_words


def count_comment_words(apps, schema_editor):
    """Of the reviews that are stored, which have no comments but those of their scores."""
    Review = apps.get_model("reviews.Review")
    scores = apps.get_model("reviews.Score").objects.filter(review__kind="peer", review__state="finished")
    columns = ("review__assignment", "review__grader", "review")
    rows = scores.exclude(comment="").order_by(*columns).values_list(*columns, "comment")
    for _key, of_grader in groupby(rows.iterator(), lambda row: row[:2]):
        comments = [(pk, tuple(plain_words(text))) for _assignment, _grader, pk, text in of_grader]
        counts = Counter(words for _pk, words in comments if len(words) >= 3)
        for pk, of_review in groupby(comments, lambda comment: comment[0]):
            own = [words for _pk, words in of_review]
            Review.objects.filter(pk=pk).update(
                comment_words=len(set().union(*own)), repeats_comment=any(counts[words] > 1 for words in own)
            )


class Migration(migrations.Migration):
    dependencies = [("reviews", "0007_feedback_items_and_teammates")]

    operations = [migrations.RunPython(count_comment_words, migrations.RunPython.noop)]
