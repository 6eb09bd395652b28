//! Operations that move data between lanes.

use wavelift::codegen::ir::{Type, types::*};

use super::{Case, ones, signed, vector};

fn lane_cases(ty: Type, cases: &mut Vec<Case>) {
    let (lane, count, bits) = (ty.lane_type(), ty.lane_count() as usize, ty.lane_bits());
    let index = count * 3 / 4;
    cases.push(Case::lanewise(format!("v9 = splat.{ty} v0"), &[lane], ty, |v| Some(v[0])));
    cases.push(Case::new(format!("v9 = scalar_to_vector.{ty} v0"), &[lane], ty, move |v| {
        Some([v[0].clone(), vec![0; count - 1]].concat())
    }));
    cases.push(Case::new(format!("v9 = extractlane v0, {index}"), &[ty], lane, move |v| {
        Some(vec![v[0][index]])
    }));
    cases.push(Case::new(format!("v9 = insertlane v0, v1, {index}"), &[ty, lane], ty, move |v| {
        Some([&v[0][..index], &v[1], &v[0][index + 1..]].concat())
    }));
    cases.push(Case::new("v8 = band v0, v1\nv9 = vany_true v8", &[ty, ty], I8, |v| {
        Some(vec![v[0].iter().zip(&v[1]).any(|(x, y)| x & y != 0).into()])
    }));
    cases.push(Case::new("v9 = vall_true v0", &[ty], I8, |v| {
        Some(vec![(!v[0].contains(&0)).into()])
    }));
    cases.push(Case::new("v9 = vhigh_bits.i64 v0", &[ty], I64, move |v| {
        Some(vec![v[0].iter().rfold(0, |high, lane| high << 1 | lane >> (bits - 1))])
    }));
    cases.push(Case::lanewise(
        format!("v7 = iadd v0, v0\nbrif v1, block1(v7), block1(v0)\nblock1(v9: {ty}):"),
        &[ty, I8],
        ty,
        |v| Some(v[0] << u32::from(v[1] != 0)),
    ));
    for to in [I8, I32, I128].into_iter().filter(|to| to.bits() != bits && to.bits() <= ty.bits()) {
        let to = vector(to, ty.bits() / to.bits());
        for (order, big) in [("little", false), ("big", true)] {
            let in_order = move |bytes: &[u8]| {
                if big { bytes.iter().rev().copied().collect() } else { bytes.to_vec() }
            };
            cases.push(Case::new(format!("v9 = bitcast.{to} {order} v0"), &[ty], to, move |v| {
                let memory: Vec<u8> = v[0]
                    .iter()
                    .flat_map(|lane| in_order(&lane.to_le_bytes()[..bits as usize / 8]))
                    .collect();
                let lane = |bytes| {
                    in_order(bytes).into_iter().rfold(0, |high, byte| high << 8 | u128::from(byte))
                };
                Some(memory.chunks(to.lane_bits() as usize / 8).map(lane).collect())
            }));
        }
    }
}

fn width_cases(narrow: Type, cases: &mut Vec<Case>) {
    let (wide, bits) = (narrow.merge_lanes().unwrap(), narrow.lane_bits());
    let half = wide.lane_count() as usize;
    for (name, start, is_signed) in [
        ("uwiden_low", 0, false),
        ("swiden_low", 0, true),
        ("uwiden_high", half, false),
        ("swiden_high", half, true),
    ] {
        let extend = move |&lane: &u128| {
            if is_signed { signed(lane, bits) as u128 } else { lane }
        };
        cases.push(Case::new(format!("v9 = {name} v0"), &[narrow], wide, move |v| {
            Some(v[0][start..][..half].iter().map(extend).collect())
        }));
    }
    let (most, most_signed) = (ones(bits) as i128, ones(bits - 1) as i128);
    for (name, is_signed, least, most) in [
        ("snarrow", true, !most_signed, most_signed),
        ("unarrow", true, 0, most),
        ("uunarrow", false, 0, most),
    ] {
        let clamp = move |lane| {
            if is_signed { signed(lane, 2 * bits) } else { lane as i128 }.clamp(least, most) as u128
        };
        cases.push(Case::new(format!("v9 = {name} v0, v1"), &[wide, wide], narrow, move |v| {
            Some(v.concat().into_iter().map(clamp).collect())
        }));
    }
    cases.push(Case::new("v9 = iadd_pairwise v0, v1", &[narrow, narrow], narrow, |v| {
        Some(v.concat().chunks(2).map(|pair| pair[0] + pair[1]).collect())
    }));
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (lane, count) in [(I8, 2), (I8, 128), (I16, 2), (I16, 16), (I32, 32), (I64, 2), (I128, 8)] {
        lane_cases(vector(lane, count), &mut cases);
    }
    for narrow in [vector(I8, 4), I16X8, I32X4] {
        width_cases(narrow, &mut cases);
    }
    for ty in [I16X8, I32X4] {
        let bits = ty.lane_bits();
        cases.push(Case::lanewise("v9 = sqmul_round_sat v0, v1", &[ty, ty], ty, move |v| {
            let rounded =
                (signed(v[0], bits) * signed(v[1], bits) + (1 << (bits - 2))) >> (bits - 1);
            Some(rounded.min(ones(bits - 1) as i128) as u128)
        }));
    }
    cases.push(Case::new(
        "v7 = iconst.i32 3\nv8 = ushr v1, v7\nv9 = swizzle v0, v8",
        &[I8X16; 2],
        I8X16,
        |v| {
            Some(
                v[1].iter()
                    .map(|&index| v[0].get(index as usize >> 3).copied().unwrap_or(0))
                    .collect(),
            )
        },
    ));
    for run in [1, 2, 4] {
        let picks: Vec<usize> =
            (0..16).map(|index| (index / run * 7 + 3) * run % 32 + index % run).collect();
        let list = picks.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
        cases.push(Case::new(
            format!("v9 = shuffle v0, v1, [{list}]"),
            &[I8X16; 2],
            I8X16,
            move |v| Some(picks.iter().map(|&pick| v[pick / 16][pick % 16]).collect()),
        ));
    }
    cases
}
