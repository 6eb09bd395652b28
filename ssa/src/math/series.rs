//! Polynomials and constants.
//!
//! Each polynomial is a near-minimax fit (Lawson's reweighted least squares), weighted by its effect
//! on the function that uses it. The coefficients were rounded one at a time, lowest first, and the
//! rest fitted again.

use crate::expand::notation::Real;

/// A polynomial for each format, constant term first.
pub(super) struct Polynomial {
    single: &'static [f32],
    double: &'static [f64],
}

impl Polynomial {
    pub fn at<'a>(&self, x: Real<'a>) -> Real<'a> {
        let coefficient = |i| {
            if x.is_double() { self.double[i] } else { f64::from(self.single[i]) }
        };
        let degree = x.pick(self.single.len(), self.double.len()) - 1;
        (0..degree).rev().fold(x.number(coefficient(degree)), |sum, i| sum.fma(x, coefficient(i)))
    }
}

/// A constant to three times a double's precision, as a sum.
pub(super) struct Constant([f64; 3]);

impl Constant {
    /// The same sum in the format of `x`, largest term first.
    pub fn terms(&self, x: Real) -> [f64; 3] {
        if x.is_double() {
            return self.0;
        }
        let mut rest = self.0[0];
        [self.0[1], 0.0, 0.0].map(|tail| {
            let term = f64::from(rest as f32);
            rest = rest - term + tail;
            term
        })
    }
}

pub(super) const LN_2: Constant =
    Constant([std::f64::consts::LN_2, 2.3190468138462996e-17, 5.707708438416212e-34]);
pub(super) const LOG2_E: Constant =
    Constant([std::f64::consts::LOG2_E, 2.0355273740931033e-17, -1.0614659956117258e-33]);
pub(super) const HALF_PI: Constant =
    Constant([std::f64::consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33]);
pub(super) const TWO_THIRDS: Constant =
    Constant([2.0 / 3.0, 3.700743415417188e-17, 2.0543252740130515e-33]);

/// `(e^r - 1 - r) / r²` in `r`, for `|r|` up to 1.01 ln(2) / 2.
pub(super) const EXPM1: Polynomial = Polynomial {
    single: &[0.5, 0.16666538, 0.04166644, 0.008367292, 0.0013937365],
    double: &[
        0.5,
        0.16666666666666677,
        0.041666666666666685,
        0.00833333333332119,
        0.0013888888888872787,
        0.00019841269887713216,
        2.4801587351025796e-05,
        2.7557242216889836e-06,
        2.755724967708329e-07,
        2.5109848350847733e-08,
        2.0922579505746413e-09,
    ],
};

/// `(2 atanh(s) / s - 2 - 2s² / 3) / s⁴` in `s²`, for `|s|` up to 0.172.
pub(super) const ATANH: Polynomial = Polynomial {
    single: &[0.40000156, 0.28546748, 0.23428583],
    double: &[
        0.4000000000000242,
        0.2857142857001728,
        0.2222222253515236,
        0.1818178298675905,
        0.153868230142291,
        0.1325524275370121,
        0.1321133728780022,
    ],
};

/// `(sin(r) / r - 1) / r²` in `r²`, for `|r|` up to 1.02 π / 4.
pub(super) const SIN: Polynomial = Polynomial {
    single: &[-0.16666654, 0.008332096, -0.00019505629],
    double: &[
        -0.16666666666666624,
        0.008333333333320274,
        -0.00019841269828001895,
        2.755731304123806e-06,
        -2.5050653284123523e-08,
        1.5890582603145908e-10,
    ],
};

/// `(cos(r) - 1) / r²` in `r²`, on the same interval.
pub(super) const COS: Polynomial = Polynomial {
    single: &[-0.5, 0.041666646, -0.001388729, 2.4428406e-05],
    double: &[
        -0.5,
        0.04166666666666658,
        -0.0013888888888870866,
        2.4801587287404e-05,
        -2.7557313740684466e-07,
        2.0875638781827625e-09,
        -1.1355212455370844e-11,
    ],
};

/// `(atan(t) / t - 1) / t²` in `t²`, for `|t|` up to 1.
pub(super) const ATAN: Polynomial = Polynomial {
    single: &[
        -0.33333167,
        0.1999413,
        -0.14214084,
        0.10678327,
        -0.07579228,
        0.04353851,
        -0.016572976,
        0.002972859,
    ],
    double: &[
        -0.3333333333333309,
        0.19999999999954854,
        -0.14285714282775522,
        0.11111111012963734,
        -0.09090907108126817,
        0.07692281064811167,
        -0.06666414047730124,
        0.05880587112168755,
        -0.05253782038256106,
        0.04723215434970493,
        -0.04221517554687358,
        0.0366895126885341,
        -0.029979288992069024,
        0.022077517264886104,
        -0.013987863621943725,
        0.007258354827585986,
        -0.002916784804106712,
        0.0008425871444412719,
        -0.00015460372044378038,
        1.3470010964198035e-05,
    ],
};

/// `(asin(x) / x - 1) / x²` in `x²`, for `|x|` up to 0.5.
pub(super) const ASIN: Polynomial = Polynomial {
    single: &[0.16666754, 0.074952535, 0.045475744, 0.024153905, 0.042208347],
    double: &[
        0.16666666666665375,
        0.07500000000344766,
        0.044642856822395195,
        0.03038195936577235,
        0.022371752869442745,
        0.017359779083857545,
        0.013884533455345032,
        0.012173637339019756,
        0.006509537165697318,
        0.01957700153715489,
        -0.016298285904978525,
        0.03196148867034407,
    ],
};

/// `erf(x) / x - 1` in `x²`, for `|x|` up to 1.
pub(super) const ERF: Polynomial = Polynomial {
    single: &[
        0.12837917,
        -0.3761263,
        0.11283619,
        -0.026855174,
        0.0051908446,
        -0.0008031836,
        7.9241305e-05,
    ],
    double: &[
        0.12837916709551256,
        -0.3761263890318347,
        0.11283791670943259,
        -0.026866170643036813,
        0.005223977605829045,
        -0.0008548325924787663,
        0.00012055293622083548,
        -1.4924715515235631e-05,
        1.6447191434986318e-06,
        -1.6206883068408007e-07,
        1.3713792544287733e-08,
        -7.785200062495465e-10,
    ],
};

/// `ln(erfc(1 + u))` in `u`, from 0 to 3 for singles and to 5 for doubles.
pub(super) const LOG_ERFC: Polynomial = Polynomial {
    single: &[
        -1.8496056,
        -2.6389654,
        -0.84313077,
        -0.041459646,
        0.009830221,
        -0.0017860602,
        0.00017600044,
    ],
    double: &[
        -1.8496055099332482,
        -2.6389675142347806,
        -0.8431072563592688,
        -0.041561098027184974,
        0.010033825196939407,
        -0.0019779013112846836,
        0.00023731677727769143,
        2.6295473241607185e-05,
        -2.7197455961241214e-05,
        9.669423274339103e-06,
        -2.1300974200519122e-06,
        2.035364012908514e-07,
        5.865669549754777e-08,
        -3.362611152401938e-08,
        8.578546245179506e-09,
        -1.329175794202302e-09,
        1.2033382399560185e-10,
        -4.910294448090193e-12,
    ],
};
