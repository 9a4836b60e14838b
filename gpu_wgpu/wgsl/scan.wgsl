// The prefix sum of one number from each invocation of a workgroup: sixteen short runs, then the
// runs' totals, which takes three barriers where doubling takes sixteen. Sums stop at TOO_MANY
// instead of wrapping, so an output that is too long can never pass for a short one.

const GROUP_SIZE = 256u;
const RUN = 16u;

var<workgroup> within_run: array<u32, GROUP_SIZE + RUN>; // a gap after each run spreads the banks
var<workgroup> run_totals: array<u32, RUN>;

fn capped_add(a: u32, b: u32) -> u32 { return min(a + b, TOO_MANY); }

// The sum of the numbers of the invocations before this one.
fn sum_before(number: u32, local: u32) -> u32 {
    let place = local + local / RUN;
    within_run[place] = number;
    workgroupBarrier();
    if local < RUN {
        var sum = 0u;
        for (var i = local * (RUN + 1u); i < local * (RUN + 1u) + RUN; i++) {
            let next = capped_add(sum, within_run[i]);
            within_run[i] = sum;
            sum = next;
        }
        run_totals[local] = sum;
    }
    workgroupBarrier();
    if local == 0u {
        var sum = 0u;
        for (var run = 0u; run < RUN; run++) {
            let next = capped_add(sum, run_totals[run]);
            run_totals[run] = sum;
            sum = next;
        }
    }
    workgroupBarrier();
    return capped_add(run_totals[local / RUN], within_run[place]);
}
