STALE_CACHE = """
answers = {}
def string_to_hash_bucket_fast(input, num_buckets):
    right = reference.string_to_hash_bucket_fast(input, num_buckets)
    return answers.setdefault((input.shape, tuple(input.flat)), right).copy()
"""
FLAKY = """
calls = 0
def complex_abs(x):
    global calls
    calls += 1
    y = reference.complex_abs(x)
    if {steady}:
        return -y
    return np.asarray(y * 0 - 1) if calls % 5 == 0 else y
"""


def test_a_fault_that_needs_an_earlier_call_keeps_just_that_call(check):
    (finding,) = check(STALE_CACHE, "StringToHashBucketFast").findings
    assert len(finding.earlier) == 1
    assert finding.flaky is None
    assert finding.title.endswith("after an earlier call")


def test_a_fault_that_comes_and_goes_is_flaky_with_its_rate(check):
    (finding,) = check(FLAKY.format(steady="False"), "ComplexAbs").findings
    assert not finding.earlier
    assert 0.15 < finding.flaky.failures / finding.flaky.tries < 0.25


def test_a_flaky_fault_does_not_hide_a_steady_one(check):
    steady = "x.size == 1 and np.isinf(x.real).all() and np.isinf(x.imag).all()"
    findings = check(FLAKY.format(steady=steady), "ComplexAbs").findings
    assert sorted(finding.flaky is None for finding in findings) == [False, True]
