from datetime import timedelta

import pytest

from peerassess.courses.models import Course, Membership
from peerassess.prepared import Prepared
from tests.factories import make_course, make_member

pytestmark = pytest.mark.django_db


def test_it_is_built_once_and_takes_new_arguments_each_time():
    builds = []

    @Prepared
    def named(name, course):
        builds.append(name)
        return Membership.objects.students().filter(course=course, name=name)

    course = make_course()
    ada, odd = make_member(course, name="Ada"), make_member(course, name="100% O'Neil %s")
    assert named.all("Ada", course.pk) == [ada]
    assert named.first(odd.name, course.pk).created_at == odd.created_at
    assert named.first("Ada", make_course().pk) is None
    assert len(builds) == 1


def test_none_equals_nothing():
    make_member(make_course())
    assert Prepared(lambda team: Membership.objects.filter(team=team)).all(None) == []


def test_times_compare_to_the_microsecond():
    course, moment = make_course(), timedelta(microseconds=1)
    created_by = Prepared(lambda time: Course.objects.filter(created_at__lte=time))
    assert (created_by.all(course.created_at), created_by.all(course.created_at - moment)) == ([course], [])


def test_related_rows_come_along_in_the_same_query(django_assert_num_queries):
    course = make_course()
    claimed, _ = make_member(course), make_member(course, user=None)
    roster = Prepared(lambda pk: Membership.objects.filter(course=pk).select_related("user", "course"))
    with django_assert_num_queries(1):
        found = {(each.user, each.course.created_at) for each in roster.all(course.pk)}
    assert found == {(claimed.user, course.created_at), (None, course.created_at)}
