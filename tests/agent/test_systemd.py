"""What the systemd driver asks for, with the test in systemd's part. `make test-cgroup-v2` has the real one."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from jeepney import HeaderFields, Parser, new_error, new_method_return
from jeepney.io.blocking import unwrap_read

from yarnkube.agent.cgroups import CgroupError, Cgroups, Group
from yarnkube.agent.drivers import Systemd

SOCKET = Path("private")
GROUP = Group("kubepods.slice/kubepods-yarn.slice")
PATIENCE_SECONDS = 30


def answer(listener, error):
    connection, _ = listener.accept()
    connection.settimeout(PATIENCE_SECONDS)
    with connection, connection.makefile("rb") as stream:
        stream.readline()  # AUTH
        connection.sendall(b"OK " + b"0" * 32 + b"\r\n")
        stream.readline()  # BEGIN
        parser, calls = Parser(), []
        while not calls:
            calls = parser.feed(unwrap_read(stream.read1()))
        [call] = calls
        connection.sendall((new_error(call, error) if error else new_method_return(call)).serialise(serial=1))
        return call.header.fields[HeaderFields.member], *call.body


def call_made_by(change, *arguments, error=None):
    with socket.create_server(str(SOCKET), family=socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE_SECONDS)
        call = pool.submit(answer, listener, error)
        change(*arguments)
        return call.result()


@pytest.fixture
def driver(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    return Systemd(Cgroups(tmp_path), SOCKET)


@pytest.mark.parametrize(("millicores", "microseconds"), [(1500, 1_500_000), (None, 2**64 - 1)])
def test_a_quota_is_asked_for_in_microseconds_of_cpu_a_second_and_only_until_a_reboot(driver, millicores, microseconds):
    call = call_made_by(driver.set_quota, GROUP, millicores)

    assert call == ("SetUnitProperties", GROUP.name, True, [("CPUQuotaPerSecUSec", ("t", microseconds))])


def test_a_refusal_names_the_slice_and_systemds_reason(driver):
    with pytest.raises(CgroupError, match=rf"for {GROUP.name}: .*AccessDenied"):
        call_made_by(driver.set_quota, GROUP, 1000, error="org.freedesktop.DBus.Error.AccessDenied")


def test_a_missing_socket_says_what_to_mount(driver):
    with pytest.raises(CgroupError, match="mounts the node's /run/systemd"):
        driver.set_quota(GROUP, 1000)
