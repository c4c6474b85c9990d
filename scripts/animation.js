// Makes the README's animation from a report's own replay: npm run animation. It needs Chromium.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import gifenc from "gifenc";
import { chromium } from "playwright-core";

const [WIDTH, HEIGHT] = [480, 360];
const FRAME_MS = 120;
const ZOOM_WHEEL = -60;

/** In the page. The canvas can be read only in the task that drew it. */
function frameAt([timeS, width, height]) {
  const slider = document.querySelector(".replay input");
  slider.valueAsNumber = timeS;
  slider.dispatchEvent(new Event("input"));
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.fillStyle = "#f4f5f7";
  context.fillRect(0, 0, width, height);
  context.drawImage(document.querySelector("canvas"), 0, 0, width, height);
  return new Uint8Array(context.getImageData(0, 0, width, height).data).toBase64();
}

async function framesOf(report) {
  const args = ["--enable-unsafe-swiftshader"];
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
  const page = await browser.newPage();
  await page.goto(pathToFileURL(report).href);
  await page.hover("canvas");
  await page.mouse.wheel(0, ZOOM_WHEEL);
  const endS = Number(await page.getAttribute(".replay input", "max"));
  const frames = [];
  for (let timeS = 0; timeS <= endS; timeS += FRAME_MS / 1000) {
    const pixels = await page.evaluate(frameAt, [timeS, WIDTH, HEIGHT]);
    frames.push(new Uint8Array(Buffer.from(pixels, "base64")));
  }
  await browser.close();
  return frames;
}

/** One palette serves all frames, and a pixel that has not changed is left transparent. */
function gifOf(frames) {
  const colors = gifenc.quantize(frames.at(-1), 255);
  const [gif, transparentIndex] = [gifenc.GIFEncoder(), colors.length];
  let before;
  for (const frame of frames) {
    const now = gifenc.applyPalette(frame, colors);
    const changed = now.map((color, i) => (before?.[i] === color ? transparentIndex : color));
    const first = before ? {} : { palette: [...colors, [0, 0, 0]] };
    const options = { delay: FRAME_MS, transparent: true, transparentIndex, dispose: 1 };
    gif.writeFrame(changed, WIDTH, HEIGHT, { ...options, ...first });
    before = now;
  }
  gif.finish();
  return gif.bytes();
}

const folder = mkdtempSync(join(tmpdir(), "soda-animation-"));
const soda = (...args) => execFileSync(process.execPath, ["dist/cli/main.js", ...args]);
soda("maze", "--trials", "1", "--robot", "ur5e-mujoco", "--threads", "1", "--out", folder);
soda("report", folder);
writeFileSync("docs/arm.gif", gifOf(await framesOf(join(folder, "report.html"))));
rmSync(folder, { recursive: true });
