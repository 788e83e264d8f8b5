"""An application from submission to its end: masters, tasks, retries, edits and restarts."""

import pytest

from tests.core.checked_world import CheckedWorld
from tests.core.world import ALICE, World, containers, label, master, node, nodes, queue, running, size, task
from yarnkube.core.acl import Acl, Identity, PriorityAcl
from yarnkube.core.applications import Action, Locality
from yarnkube.core.errors import AccessDenied, InvalidNodeLabel, InvalidQueue, TooManyApplications
from yarnkube.core.lifecycle import Outcome, State
from yarnkube.core.plans import vet_move
from yarnkube.core.tasks import Attempt, Split


def end_master(world, run, outcome):
    world.end(*containers(run, "master"), outcome=outcome)


def indexes(run, name=None):
    return sorted(container.index for container in containers(run, name))


class TestTasks:
    def test_it_finishes_when_every_container_has_succeeded_and_leaves_nothing_behind(self):
        world = World(nodes(1, gb=2))
        run = world.submit(task(3))
        world.finish(run)
        assert (run.state, indexes(run)) == (State.RUNNING, [2])
        world.finish(run)
        assert run.state is State.FINISHED
        assert not world.books.applications

    def test_a_task_starts_after_all_that_it_names(self):
        world = World(nodes(1))
        run = world.submit(task(name="a"), task(name="b"), task(name="last", after=("a", "b")))
        world.end(*containers(run, "a"))
        assert run.predecessors(run.tasks["last"]) == ["b"]
        assert not running(run, "last")
        world.end(*containers(run, "b"))
        assert running(run, "last") == 1

    def test_an_empty_task_passes_on_its_own_predecessors(self):
        world = World(nodes(1))
        run = world.submit(task(name="a"), task(0, name="b", after=("a",)), task(name="c", after=("b",)))
        assert not running(run, "c")
        world.finish(run)
        assert running(run, "c") == 1

    def test_failures_are_retried_until_the_attempts_run_out(self):
        world = World(nodes(1))
        run = world.submit(task(2, max_attempts=2))
        world.end(run.tasks["work"].ask.live[1], outcome=Outcome.FAILED)
        assert (indexes(run), run.tasks["work"].attempt(1)) == ([0, 1], Attempt(number=1, failures=1))
        world.end(run.tasks["work"].ask.live[1], outcome=Outcome.FAILED)
        assert (run.state, running(run)) == (State.FAILED, 0)
        assert 'Container 1 of task "work" used up its 2 attempts' in run.ending.text

    def test_a_lost_node_uses_up_no_attempt(self):
        world = World(nodes(1))
        run = world.submit(task(max_attempts=1))
        world.remove("n1")
        world.put(node("n2"))
        assert (running(run), run.tasks["work"].attempt(0)) == (1, Attempt(number=1, failures=0))

    def test_nor_does_failing_after_being_told_to_stop(self):
        world = World(nodes(1))
        world.prompt = False
        run = world.submit(task(2, max_attempts=1))
        world.resize(run, 1)
        world.end(*world.told(Action.STOP), outcome=Outcome.FAILED)
        assert run.state is State.RUNNING

    def test_a_lower_count_stops_the_highest_indexes_and_a_higher_one_adds_more(self):
        world = World(nodes(1))
        run = world.submit(task(4))
        world.resize(run, 2)
        assert indexes(run) == [0, 1]
        world.finish(run, 1)
        world.resize(run, 5)
        assert indexes(run) == [1, 2, 3, 4]

    def test_an_index_is_not_started_again_while_its_last_container_stops(self):
        world = World(nodes(1))
        world.prompt = False
        run = world.submit(task(2))
        world.resize(run, 1)
        world.resize(run, 2)
        assert len(world.told(Action.START)) == 2
        world.end(*world.told(Action.STOP), outcome=Outcome.LOST)
        assert indexes(run) == [0, 1]

    def test_lowering_the_count_to_what_has_succeeded_finishes_it(self):
        world = World(nodes(1))
        run = world.submit(task(4))
        world.finish(run, 2)
        world.resize(run, 2)
        assert (run.state, running(run)) == (State.FINISHED, 0)

    def test_a_task_whose_splits_are_unread_neither_starts_nor_completes(self):
        world = World(nodes(2))
        with world.at_once():
            run = world.submit(task())
            run.await_splits(run.tasks["work"])
            run.proceed()
        assert (run.state, running(run)) == (State.ACCEPTED, 0)
        run.set_splits(run.tasks["work"], [Split(("n2",))])
        run.proceed()
        world.settle()
        assert [container.node.name for container in containers(run)] == ["n2"]

    def test_a_container_over_the_maximum_allocation_fails_the_application(self):
        run = World(nodes(1), maximum_allocation={"memory": 1024}).submit(task(gb=2))
        assert (run.state, run.ending.kind) == (State.FAILED, "InvalidResourceRequest")

    def test_containers_that_the_cluster_refuses_are_asked_for_less_and_less_often(self):
        world = CheckedWorld(nodes(1))
        world.refusals = 3
        run = world.submit(task())
        world.advance(1 + 2 + 4 - 0.1)
        assert (running(run), run.tasks["work"].obstacle) == (0, "refused")
        world.advance(0.1)
        assert (running(run), run.tasks["work"].obstacle, run.tasks["work"].attempt(0)) == (1, "", Attempt())


class TestMasters:
    def test_tasks_wait_for_their_master(self):
        world = World(nodes(1, gb=2))
        run = world.submit(master(gb=4), task())
        assert (run.state, running(run)) == (State.ACCEPTED, 0)
        world.put(node("large"))
        assert (run.state, running(run)) == (State.RUNNING, 1)

    def test_only_the_masters_success_finishes_it_and_stops_its_tasks(self):
        world = World(nodes(1))
        run = world.submit(master(), task(), task(name="service"))
        world.end(*containers(run, "work"))
        assert run.state is State.RUNNING
        end_master(world, run, Outcome.SUCCEEDED)
        assert (run.state, running(run)) == (State.FINISHED, 0)

    def test_a_new_attempt_repeats_only_what_had_not_succeeded(self):
        world = World(nodes(1))
        run = world.submit(master(), task(3))
        world.finish(run, 1)
        end_master(world, run, Outcome.FAILED)
        assert sorted(container.index for container in world.told(Action.STOP)) == indexes(run) == [1, 2]
        assert run.tasks["work"].attempt(1) == Attempt(number=1, failures=0)

    def test_a_master_that_is_lost_uses_up_no_attempt(self):
        """TestAMRestart#testShouldNotCountFailureToMaxAttemptRetry"""
        world = World(nodes(1))
        run = world.submit(master(max_attempts=2))
        for outcome in [Outcome.LOST] * 4 + [Outcome.FAILED]:
            end_master(world, run, outcome)
            assert run.state is State.RUNNING
        end_master(world, run, Outcome.FAILED)
        assert (run.state, len(world.told(Action.START))) == (State.FAILED, 6)

    def test_unless_it_has_only_one(self):
        """TestAMRestart#testMaxAttemptOneMeansOne"""
        world = World(nodes(1))
        run = world.submit(master(max_attempts=1))
        end_master(world, run, Outcome.LOST)
        assert (run.state, len(world.told(Action.START))) == (State.FAILED, 1)


class TestEndings:
    def test_a_killed_applications_room_is_free_only_once_its_containers_have_ended(self):
        world = World(nodes(1))
        world.prompt = False
        killed, next_in_line = world.submit(task(8)), world.submit(task(8))
        world.kill(killed)
        assert (killed.state, running(next_in_line)) == (State.KILLED, 0)
        assert killed.tasks["work"].locality() == [0, 0, 8]
        world.end(*containers(killed), outcome=Outcome.LOST)
        assert running(next_in_line) == 8

    def test_the_lifetime_runs_from_submission(self):
        world = World(nodes(1))
        world.submit(task(8))
        run = world.submit(task(), lifetime=60)
        world.advance(59)
        assert run.state is State.ACCEPTED
        world.advance(1)
        assert (run.state, run.ending.kind) == (State.KILLED, "LifetimeExceeded")

    def test_a_container_that_turns_up_after_the_end_is_charged_until_it_goes(self):
        world = World(nodes(1))
        run = world.submit(task())
        world.kill(run)
        late = run.adopt(run.tasks["work"], 0, "n1", size(), Locality.OFF_SWITCH)
        world.settle()
        assert world.used("default") == 1
        world.end(late, outcome=Outcome.LOST)
        assert not world.used("default") and not world.books.applications


class TestMoves:
    @pytest.fixture
    def world(self):
        queues = {
            "a": queue(20, 25),
            "a.etl": queue(100, labels={"x": 100}),
            "b": queue(20),
            "b.etl": queue(100),
            "stopped": queue(stopped=True),
            "private": queue(submit=Acl(frozenset(["bob"]))),
            "unlabelled": queue(accessible_node_labels=frozenset()),
            "full": queue(maximum_applications=0),
        }
        return World(nodes(1), queues, [label("x")])

    def test_usage_moves_and_no_container_restarts(self, world):
        run = world.submit(master(), task(4), queue="root.a.etl")
        before = run.app.containers()
        world.move(run, "root.b.etl")
        assert (world.used("a"), world.used("b"), world.share("b").masters.memory) == (0, 5, 1024)
        assert run.app.containers()[:2] == before

    @pytest.mark.parametrize(
        ("target", "refusal", "complaint"),
        [
            ("etl", InvalidQueue, "root.a.etl and root.b.etl"),
            ("root.b", InvalidQueue, "is a parent"),
            ("stopped", InvalidQueue, "STOPPED"),
            ("private", AccessDenied, "may not submit"),
            ("unlabelled", InvalidNodeLabel, 'cannot access the node label "x"'),
            ("full", TooManyApplications, "maximumApplications"),
        ],
    )
    def test_the_target_is_checked(self, world, target, refusal, complaint):
        run = world.submit(task(), task(name="later", label="x", after=("work",)), queue="root.a.etl")
        with pytest.raises(refusal, match=complaint):
            world.move(run, target)
        assert world.used("a") == 1

    def test_it_is_the_mover_who_needs_the_right_to_submit_and_asking_moves_nothing(self, world):
        run = world.submit(task(), queue="root.a.etl")
        assert vet_move(world.books, run.terms, ALICE, "private", Identity("bob")).path == "root.private"
        assert run.app.queue.path == "root.a.etl"


class TestPriorities:
    def test_a_raised_priority_goes_first_from_then_on(self):
        world = World(nodes(1, gb=1))
        first, second, third = (world.submit(task()) for _ in range(3))
        third.set_priority(1, ALICE)
        world.finish(first)
        assert (running(second), running(third)) == (0, 1)

    def test_a_change_obeys_the_priority_acl(self):
        world = World(nodes(1), {"default": queue(100, priority_acls=(PriorityAcl(Acl(frozenset(["alice"])), 3),))})
        run = world.submit(task(), priority=3)
        with pytest.raises(AccessDenied, match="at most 3"):
            run.set_priority(4, ALICE)
        assert run.app.priority == 3


class TestRestarts:
    def test_containers_over_a_lowered_maximum_are_all_counted_and_none_is_killed_or_doubled(self):
        world = CheckedWorld(nodes(1, gb=20), {"default": queue(10)})
        world.submit(task(10), name="ten")
        world.configure({"default": queue(10, size(6, 64))})
        world.restart()
        world.advance(60)
        assert (world.used("default"), len(world.decisions)) == (10, 10)
        world.resize(world.runs["ten"], 20)
        world.finish(world.runs["ten"], 5)
        assert world.used("default") == 6

    def test_the_lifetime_does_not_start_again(self):
        world = CheckedWorld(nodes(1))
        world.submit(task(), name="mortal", lifetime=60)
        world.advance(50)
        world.restart()
        world.advance(10)
        assert world.runs["mortal"].state is State.KILLED

    def test_tasks_whose_master_went_meanwhile_are_stopped(self):
        world = CheckedWorld(nodes(1))
        run = world.submit(master(), task(2))
        with world.at_once():
            end_master(world, run, Outcome.LOST)
            for container in containers(run):
                container.stopping = False  # The operator died before it had deleted their pods.
            world.restart()
        assert len(world.told(Action.STOP)) == 2
