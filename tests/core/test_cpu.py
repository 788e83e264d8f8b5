import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yarnkube.core.cpu import SMALLEST_LIMIT, Allotment, CpuSize, PodCpu


def pod(*sizes, init=(), whole=None):
    return PodCpu({f"c{n}": size for n, size in enumerate(sizes)}, {f"i{n}": s for n, s in enumerate(init)}, whole)


# What Hadoop's CGroupsCpuResourceHandlerImpl gives: cores, percentage, vcores -> the hierarchy's cores, and the
# cores of a strict container by its vcores.
@pytest.mark.parametrize(
    ("node", "percentage", "vcores", "hierarchy", "containers"),
    [
        (4, 25, 8, 1.0, {1: 0.125, 4: 0.5}),
        (4, 75, 8, 3.0, {2: 0.75, 4: 1.5}),
        (4, 100, 8, None, {1: 0.5, 8: 4.0}),
        (16, 90, 32, 14.4, {3: 1.35}),
        (8, 80, 13, 6.4, {1: 0.4923}),
        (4, 10, 64, 0.4, {2: 0.0125}),
    ],
)
def test_cores_are_hadoops(node, percentage, vcores, hierarchy, containers):
    allotment = Allotment.of(node * 1000, percentage, vcores * 1000, strict=True)

    assert (allotment.cores / 1000 if allotment.is_limited else None) == hierarchy
    for asked, cores in containers.items():
        size = allotment.size(pod(CpuSize(asked * 1000))).containers["c0"]
        assert size.request == size.limit == int(cores * 1000)


def test_a_share_too_small_for_the_kernel_gets_the_smallest_limit_where_hadoop_fails_the_container():
    allotment = Allotment.of(4000, 10, 64_000, strict=True)

    assert allotment.size(pod(CpuSize(1000))) == pod(CpuSize(6, 10))


def test_a_container_that_is_not_strict_may_use_all_of_yarns_cores():
    assert Allotment.of(4000, 25, 8000, strict=False).size(pod(CpuSize(1000))) == pod(CpuSize(125, 1000))


def test_a_lower_limit_of_the_users_own_stays():
    allotment = Allotment.of(8000, 50, 2000, strict=False)

    assert allotment.size(pod(CpuSize(1000, 3000))) == pod(CpuSize(2000, 3000))
    assert allotment.size(pod(CpuSize(1000, 1000))) == pod(CpuSize(1000, 1000))


def test_containers_divide_the_pods_limit_and_an_init_container_has_all_of_it():
    written = pod(CpuSize(3000), CpuSize(1000), CpuSize(), init=[CpuSize()])

    assert Allotment.of(4000, 25, 8000, strict=True).size(written) == pod(
        CpuSize(375, 375), CpuSize(125, 125), CpuSize(0, 10), init=[CpuSize(0, 500)]
    )
    assert Allotment.of(4000, 25, 8000, strict=False).size(written) == pod(
        CpuSize(375, 750), CpuSize(125, 250), CpuSize(0, 1000), init=[CpuSize(0, 1000)]
    )


@pytest.mark.parametrize(("main", "init", "is_held"), [(250, 250, True), (260, 250, False), (250, None, False)])
def test_a_pod_is_held_to_its_share_only_if_its_init_containers_are_too(main, init, is_held):
    due = pod(CpuSize(250, 250), init=[CpuSize(0, 250)])

    assert pod(CpuSize(250, main), init=[CpuSize(0, init)]).is_held_to(due) == is_held


def test_pod_level_resources_are_scaled_too():
    sized = Allotment.of(4000, 25, 4000, strict=True).size(pod(CpuSize(), whole=CpuSize(2000, 3000)))

    assert sized == pod(CpuSize(0, 500), whole=CpuSize(500, 500))


@pytest.mark.parametrize(("free", "unavailable"), [(4000, 0), (1000, 0), (750, 2000), (0, 8000), (-500, 8000)])
def test_other_pods_take_vcores_only_once_they_reach_into_yarns_cores(free, unavailable):
    assert Allotment.of(4000, 25, 8000, strict=False).unavailable(free) == unavailable


@settings(derandomize=True, max_examples=200)
@given(
    st.integers(1, 128),
    st.integers(1, 100),
    st.integers(1, 256),
    st.lists(st.lists(st.integers(0, 16_000), min_size=1, max_size=3), min_size=1, max_size=10),
)
def test_strict_limits_sum_to_yarns_cores_even_on_an_overfull_node(node, percentage, vcores, requests):
    pods = [pod(*map(CpuSize, each)) for each in requests]
    allotment = Allotment.of(node * 1000, percentage, vcores * 1000, True).stretched_over(sum(map(sum, requests)))

    sizes = [size for each in pods for size in allotment.size(each).containers.values()]

    assert all(size.request <= size.limit for size in sizes)
    assert sum(size.limit for size in sizes if size.limit > SMALLEST_LIMIT) <= allotment.cores
