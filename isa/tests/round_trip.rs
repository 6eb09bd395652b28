//! Decoding and encoding are inverses, and the decoder survives anything.

mod common;

use common::{samples, targets};
use wavelift_isa::*;
use wavelift_testing::Random;

#[test]
fn decoding_gives_back_what_was_encoded() {
    for target in targets() {
        for sample in samples(target, 3) {
            let code = sample.code;
            assert_eq!(
                decode(target, &sample.bytes),
                Ok(code),
                "{target}: {}",
                code.display(target)
            );
            let cut = decode(target, &sample.bytes[..code.size - 1]);
            assert!(
                cut.is_err(),
                "{target}: {} decodes without its last byte",
                code.display(target)
            );
            if code.second.is_none() {
                let shortest = code.inst.shortest(target);
                let mut bytes = Vec::new();
                assert_eq!(
                    encode(target, &shortest, &mut bytes),
                    Ok(()),
                    "{target}: {}",
                    code.display(target)
                );
                assert!(bytes.len() <= code.size);
            }
        }
    }
}

#[test]
fn corrupt_bytes_are_refused_or_are_another_legal_instruction() {
    let mut random = Random(1);
    let (mut refused, mut accepted) = (0, 0);
    for target in targets() {
        for mut sample in samples(target, 1) {
            sample.bytes.extend(random.dword().to_le_bytes());
            for _ in 0..4 {
                let bit = random.below(8 * sample.code.size as u32) as usize;
                sample.bytes[bit / 8] ^= 1 << (bit % 8);
                let Ok(code) = decode(target, &sample.bytes) else {
                    refused += 1;
                    continue;
                };
                accepted += 1;
                let mut again = Vec::new();
                match code.second {
                    Some(second) => encode_dual(target, &code.inst, &second, &mut again).unwrap(),
                    None => match encode(target, &code.inst, &mut again) {
                        Err(EncodeError { cause: Illegal::Overlap(_), .. }) => continue,
                        result => result.unwrap(),
                    },
                }
                assert_eq!(decode(target, &again), Ok(code));
                assert!(!code.display(target).to_string().is_empty());
            }
        }
    }
    assert!(refused > 10_000 && accepted > 10_000, "{refused} refused, {accepted} accepted");
}

#[test]
fn disassembling_noise_accounts_for_every_byte() {
    let mut random = Random(2);
    for target in targets() {
        let noise: Vec<u8> = (0..8001).map(|_| random.dword() as u8).collect();
        let mut end = 0;
        for (offset, decoded) in disassemble(target, &noise) {
            assert_eq!(offset, end);
            end += decoded.map_or(4, |decoded| decoded.size);
        }
        assert_eq!(end, noise.len().next_multiple_of(4));
    }
}
