use crate::{dice::Dice, level::Map, nav::Cell};

/// Random values on a lattice, blended smoothly in between.
pub(super) struct Noise {
    values: Vec<Vec<f64>>,
    scale: i32,
}

impl Noise {
    pub fn new(map: &Map, dice: &mut Dice, scale: u32) -> Self {
        let row = |_| (0..map.width() / scale + 2).map(|_| dice.fraction()).collect();
        Self { values: (0..map.height() / scale + 2).map(row).collect(), scale: scale as i32 }
    }

    pub fn at(&self, cell: Cell) -> f64 {
        let (x, y) = ((cell.x / self.scale) as usize, (cell.y / self.scale) as usize);
        let blend = |a: f64, b: f64, offset: i32| {
            let t = f64::from(offset % self.scale) / f64::from(self.scale);
            a + (b - a) * t * t * (3.0 - 2.0 * t)
        };
        let along = |row: &[f64]| blend(row[x], row[x + 1], cell.x);
        blend(along(&self.values[y]), along(&self.values[y + 1]), cell.y)
    }
}
