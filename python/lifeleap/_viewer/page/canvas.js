// Painting a frame.

const SELECTED = "rgba(60, 140, 240, 0.2)";
const OUTLINE = "rgb(60, 140, 240)";

/** Magnifies the kernel's picture, at the screen's own resolution so that cells stay crisp. */
export function paint(canvas, picture, frame) {
  const { size: [width, height], cell, zoom, left, top, grid } = frame;
  const ratio = window.devicePixelRatio || 1;
  const device = (length) => Math.round(length * ratio);
  if (canvas.width !== device(width) || canvas.height !== device(height)) {
    Object.assign(canvas, { width: device(width), height: device(height) });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const pen = canvas.getContext("2d", { alpha: false });
  pen.imageSmoothingEnabled = false;
  const side = zoom * ratio;
  pen.drawImage(picture, -left * ratio, -top * ratio, picture.width * side, picture.height * side);
  if (grid) {
    pen.fillStyle = grid;
    for (let x = -left; x < width; x += cell) pen.fillRect(device(x), 0, 1, canvas.height);
    for (let y = -top; y < height; y += cell) pen.fillRect(0, device(y), canvas.width, 1);
  }
  if (frame.selection) outline(pen, frame.selection.map(device), SELECTED, []);
  if (frame.floating) outline(pen, frame.floating.map(device), "transparent", [5, 4].map(device));
}

function outline(pen, [left, top, right, bottom], fill, dashes) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: OUTLINE });
  pen.setLineDash(dashes);
  pen.fillRect(left, top, right - left, bottom - top);
  pen.strokeRect(left + 0.5, top + 0.5, right - left, bottom - top);
}
