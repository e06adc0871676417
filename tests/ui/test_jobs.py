import sys

from kgqa.ui.tabs.background_jobs import Jobs


def test_a_failure_is_told_once_however_the_threads_interleave():
    def fail(_):
        raise ValueError("no")

    jobs, usual = Jobs(), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for key in range(300):
            while not (job := jobs.watch("visitor", {key: fail}, True)[0]).error:
                pass
            assert str(job.error) == "no" and jobs.watch("visitor", {key: fail}, False) == [None]
    finally:
        sys.setswitchinterval(usual)
