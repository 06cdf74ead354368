//! The polygons of a Wavefront OBJ file.
//!
//! Only `v` and `f` statements bear on a shape. Readers that model the whole format refuse files over what is
//! of no use here, such as a nameless material, and triangulate concave faces as fans.

use glam::{DVec3, Vec3};

use super::{Corners, as_text, bad_vertex};

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    let text = as_text(bytes).ok_or("it holds binary data, and OBJ is text")?;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let mut lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()));
    while let Some((number, mut line)) = lines.next() {
        let mut words = Vec::new();
        // A backslash continues a statement, but may also end the Windows path of a material.
        while let Some(start) = line.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            let goes_on = matches!(words.first(), Some(&("v" | "f")));
            line = if goes_on { lines.next().map_or("", |(_, next)| next) } else { "" };
        }
        words.extend(line.split_whitespace());
        match words[..] {
            // A weight or a colour may follow the position.
            ["v", ref parts @ ..] => vertices.push(position(parts).ok_or_else(|| bad_vertex(number))?),
            ["f" | "fo", ref corners @ ..] => {
                let indices: Option<Vec<i64>> =
                    corners.iter().map(|word| index(word, vertices.len())).collect();
                let indices = indices.ok_or_else(|| format!("line {number} is not in the OBJ format"))?;
                faces.push((number, indices));
            }
            _ => {}
        }
    }
    let mut triangles = Vec::new();
    for (number, indices) in faces {
        let vertex = |&index: &i64| vertices.get(usize::try_from(index).ok()?).copied();
        let polygon: Option<Vec<Vec3>> = indices.iter().map(vertex).collect();
        let polygon = polygon.ok_or_else(|| format!("line {number} names a vertex that is not there"))?;
        triangulate(&polygon, &mut triangles);
    }
    Ok(triangles)
}

fn position(parts: &[&str]) -> Option<Vec3> {
    let [x, y, z] = parts.first_chunk()?.map(|part| part.parse().ok());
    Some(Vec3::new(x?, y?, z?)).filter(|position| position.is_finite())
}

/// The index from 0 of a corner such as `7/2/5`. A negative one counts back from the `count` vertices so far.
fn index(corner: &str, count: usize) -> Option<i64> {
    let index: i64 = corner.split('/').next()?.parse().ok()?;
    Some(if index < 0 { index + count as i64 } else { index - 1 })
}

/// Triangulates a convex polygon as a fan, and any other by ear clipping. Each triangle keeps the polygon's winding.
fn triangulate(polygon: &[Vec3], triangles: &mut Vec<Corners>) {
    let arm = |index: usize| polygon[index].as_dvec3() - polygon[0].as_dvec3();
    let area = |[a, b, c]: [usize; 3]| (arm(b) - arm(a)).cross(arm(c) - arm(a));
    let fan = (2..polygon.len()).map(|index| [0, index - 1, index]);
    let normal: DVec3 = fan.clone().map(area).sum();
    let mut add = |corners: [usize; 3]| triangles.push(corners.map(|index| polygon[index].to_array()));
    if fan.clone().all(|corners| area(corners).dot(normal) >= 0.0) {
        return fan.for_each(add);
    }
    // Dropping a coordinate rounds nothing, so collinear points stay collinear.
    let axis = normal.abs().max_position();
    let flat = polygon.iter().map(|corner| [1, 2].map(|turn| f64::from(corner[(axis + turn) % 3])));
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    for &[a, b, c] in indices.as_chunks().0 {
        add(if area([a, b, c])[axis] * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] });
    }
}
