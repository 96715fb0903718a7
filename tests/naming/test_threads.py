import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from facenamer.naming import grouping, name_show
from facenamer.naming.dialogue import name_tracks
from facenamer.pipeline import load_show
from facenamer.settings import Settings
from tests.synthetic import write_show


def threads():
    return {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")}


def own_method(show, settings, hints):
    return name_tracks(show, settings, hints)


@pytest.fixture
def two_threads():
    usual = torch.get_num_threads()
    torch.set_num_threads(2)
    with threadpool_limits(2, "blas"):
        yield
    torch.set_num_threads(usual)


@pytest.mark.parametrize(("method", "most"), [("dialogue", 1), ("em", 1), ("mil", 1), (own_method, 2)])
def test_only_a_built_in_method_keeps_to_one_thread(tmp_path, monkeypatch, two_threads, method, most):
    seen = set()
    group_by_looks = grouping.group_by_looks
    monkeypatch.setattr(grouping, "group_by_looks", lambda *given: seen.update(threads()) or group_by_looks(*given))
    write_show(tmp_path)
    before = threads()
    name_show(load_show(tmp_path), Settings(method=method))
    assert max(seen) == most
    assert threads() == before
