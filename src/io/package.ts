import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file that ships with the package, wherever that is installed. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

export const PACKAGE_VERSION: string = JSON.parse(
  readFileSync(packagePath("package.json"), "utf8"),
).version;
