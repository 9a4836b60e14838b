// Counts of one row in up to 2^20 bins: too many for a tile, and a card does only so many atomics
// a second in device memory. So `deal` first deals the keys into 256 buckets, each with few enough
// keys for a tile, and `count` then counts each bucket in workgroup memory. A workgroup has a hand
// of 16 slots for each bucket, which needs no prefix sum; what does not fit is added directly.

@group(0) @binding(5) var<storage, read_write> hands: array<vec4u>; // by bucket, then by workgroup

const BUCKETS = GROUP_SIZE;
const SLOTS = 16u; // of 16 bits: a place in the bucket's tile plus one, or 0 if empty
const HAND_WORDS = SLOTS / 2u;
// Keys go to the buckets in turn, so that any range of them is spread evenly, but eight at a time,
// so that the totals are handed on to whole memory sectors.
const STRIPE = 8u;

var<workgroup> dealt: array<atomic<u32>, BUCKETS>;
var<workgroup> slots: array<atomic<u32>, BUCKETS * HAND_WORDS>;

fn slot_word(bucket: u32, index: u32) -> u32 { return index * BUCKETS + bucket; }

fn deposit(key: u32, one: Word) {
    // The lowest values are often the commonest, and would overflow their hands.
    if key < parameters.tile {
        add_to_tile(key, one);
        return;
    }
    let bucket = key / STRIPE % BUCKETS;
    let slot = atomicAdd(&dealt[bucket], 1u);
    if slot < SLOTS {
        let place = key / (STRIPE * BUCKETS) * STRIPE + key % STRIPE;
        atomicOr(&slots[slot_word(bucket, slot / 2u)], (place + 1u) << (slot % 2u * 16u));
    } else {
        add_to_output(key, one);
    }
}

fn eight_slots(bucket: u32, first: u32) -> vec4u {
    return vec4u(
        atomicLoad(&slots[slot_word(bucket, first)]),
        atomicLoad(&slots[slot_word(bucket, first + 1u)]),
        atomicLoad(&slots[slot_word(bucket, first + 2u)]),
        atomicLoad(&slots[slot_word(bucket, first + 3u)]),
    );
}

fn quads_in_a_bucket() -> u32 {
    return 2u * ((parameters.count + parameters.share - 1u) / parameters.share);
}

@compute @workgroup_size(GROUP_SIZE)
fn deal(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    clear_tile(local);
    atomicStore(&dealt[local], 0u);
    for (var i = 0u; i < HAND_WORDS; i++) { atomicStore(&slots[slot_word(local, i)], 0u); }
    workgroupBarrier();
    walk(group.x, local);
    workgroupBarrier();
    for (var key = local; key < parameters.tile; key += GROUP_SIZE) { hand_on(key, key); }
    // Two neighbours store the halves of a hand, which makes one sector.
    for (var bucket = local / 2u; bucket < BUCKETS; bucket += GROUP_SIZE / 2u) {
        let index = bucket * quads_in_a_bucket() + 2u * group.x + local % 2u;
        hands[index] = eight_slots(bucket, 4u * (local % 2u));
    }
}

fn count_slots(four: vec4u) {
    if four.x != 0u { add_to_tile(four.x - 1u, word(1u)); }
    if four.y != 0u { add_to_tile(four.y - 1u, word(1u)); }
    if four.z != 0u { add_to_tile(four.z - 1u, word(1u)); }
    if four.w != 0u { add_to_tile(four.w - 1u, word(1u)); }
}

// `lanes` workgroups share a bucket.
@compute @workgroup_size(GROUP_SIZE)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let bucket = group.x % BUCKETS;
    let quads = quads_in_a_bucket();
    clear_tile(local);
    workgroupBarrier();
    let lane = group.x / BUCKETS;
    for (var i = lane * GROUP_SIZE + local; i < quads; i += parameters.lanes * GROUP_SIZE) {
        let eight = hands[bucket * quads + i];
        count_slots(eight & vec4u(0xffffu));
        count_slots(eight >> vec4u(16u));
    }
    workgroupBarrier();
    for (var place = local; place < parameters.tile; place += GROUP_SIZE) {
        hand_on(place, (place / STRIPE * BUCKETS + bucket) * STRIPE + place % STRIPE);
    }
}
