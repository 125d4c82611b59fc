import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from cfrcf.parallel import core_share, limit_threads
from tests.parallel.spies import count_threads


def test_the_callers_own_process_has_no_share(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert core_share() is None
    assert count_threads(3) > 1
    with pytest.raises(ValueError, match="n_jobs"):
        count_threads(0)


def test_blas_comes_back_when_the_last_limit_ends():
    def counts():
        pools = threadpool_info()
        return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = counts()
        with limit_threads(1):
            with limit_threads(1):
                pass
            assert counts() <= {1}
        assert counts() == before


def test_a_loky_worker_keeps_to_its_share():
    # One task, so that only one worker spends its time on imports.
    task = joblib.delayed(lambda: list(map(count_threads, (None, -1, 4))))()
    with joblib.parallel_config("loky", n_jobs=2, inner_max_num_threads=1):
        (counts,) = joblib.Parallel()([task])
    assert counts == [1, 1, 1]
