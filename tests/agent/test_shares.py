from hypothesis import given, settings
from hypothesis import strategies as st

from yarnkube.agent.shares import ContainerName, Pod, divide
from yarnkube.core.cpu import SMALLEST_LIMIT, Allotment, CpuSize, PodCpu

QUARTER = Allotment.of(4000, 25, 4000, strict=False)
STRICT_QUARTER = Allotment.of(4000, 25, 4000, strict=True)
A, B = ContainerName("a", "main"), ContainerName("b", "main")


def pod(vcores, request=None, limit=None, guaranteed=False):
    standing = CpuSize(vcores if request is None else request, limit)
    return Pod(PodCpu({"main": CpuSize(vcores)}, {}), PodCpu({"main": standing}, {}), {}, guaranteed)


def test_without_strays_the_slice_has_all_of_yarns_cores_and_weighs_what_its_pods_request():
    shares = divide(QUARTER, {"a": pod(1000, 250), "b": pod(3000, 750)}, [A, B], [])

    assert (shares.slice_quota, shares.slice_request) == (1000, 1000)


def test_a_stray_gets_its_part_and_the_slice_gives_up_as_much():
    shares = divide(QUARTER, {"a": pod(1000, 250), "b": pod(3000, 750)}, [B], [A])

    assert (shares.quotas[A], shares.slice_quota, shares.slice_request) == (250, 750, 750)


def test_a_stray_alone_takes_everything_unless_the_node_is_strict():
    assert divide(QUARTER, {"a": pod(1000)}, [], [A]).quotas[A] == 1000
    assert divide(STRICT_QUARTER, {"a": pod(1000)}, [], [A]).quotas[A] == 250


def test_a_stray_that_requests_nothing_is_not_starved():
    assert divide(QUARTER, {"a": pod(0), "b": pod(400)}, [B], [A]).quotas[A] == 200


def test_only_a_guaranteed_pod_in_the_slice_gets_more_than_its_spec_says():
    pods = {"a": pod(1000, 250, 250, guaranteed=True), "b": pod(1000, 250, 250)}

    inside = divide(QUARTER, pods, [A, B], [])

    assert (inside.quotas, inside.lifted) == ({A: 1000, B: 250}, {"a"})
    assert divide(QUARTER, pods, [B], [A]).quotas[A] == 250
    assert divide(QUARTER, pods, [A, B], [], may_lift=False).quotas[A] == 250


def test_without_a_limit_containers_get_what_their_specs_say():
    shares = divide(None, {"a": pod(1000, limit=2000), "b": pod(1000)}, [A], [B])

    assert (shares.slice_quota, shares.quotas) == (None, {A: 2000, B: None})


@settings(derandomize=True, max_examples=200)
@given(st.integers(1, 99), st.booleans(), st.lists(st.tuples(st.integers(0, 4000), st.booleans()), max_size=12))
def test_the_slice_and_the_strays_never_exceed_yarns_cores(percentage, strict, containers):
    allotment = Allotment.of(16_000, percentage, 8000, strict)
    pods = {str(n): pod(vcores) for n, (vcores, _) in enumerate(containers)}
    strays = [ContainerName(str(n), "main") for n, (_, is_stray) in enumerate(containers) if is_stray]

    shares = divide(allotment, pods, [], strays)

    quotas = [shares.slice_quota, *shares.quotas.values()]
    assert sum(quota for quota in quotas if quota > SMALLEST_LIMIT) <= allotment.cores
