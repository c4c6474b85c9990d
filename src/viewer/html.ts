import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../io/package.ts";
import type { PageData } from "./view.ts";

/** One file that loads nothing. Data is JSON with no `<`, and only our own script may run. */
export function pageHtml(data: PageData): string {
  const asset = (name: string): string => readFileSync(packagePath(`dist/page/${name}`), "utf8");
  const script = asset(data.runs.some(({ cell }) => cell) ? "with-arm.js" : "plain.js");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; connect-src ${data.isLive ? "'self'" : "'none'"}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>SODA</title>
<!-- Charts: Observable Plot, copyright Observable, Inc., and D3, copyright Mike Bostock. ISC licence. The 3D view: three.js, copyright its authors. MIT licence. -->
<style>${asset("style.css")}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>
`;
}
