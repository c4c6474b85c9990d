import { messageOf } from "../../core/errors.ts";

export interface Finding {
  readonly check: string;
  readonly status: "ok" | "failed" | "skipped";
  readonly detail: string;
  readonly fix?: string;
}

export async function examine(
  check: string,
  fix: string,
  probe: () => string | Promise<string>,
): Promise<Finding> {
  try {
    return { check, status: "ok", detail: await probe() };
  } catch (error) {
    return { check, status: "failed", detail: messageOf(error), fix };
  }
}

export function skipped(check: string, detail: string): Finding {
  return { check, status: "skipped", detail };
}
