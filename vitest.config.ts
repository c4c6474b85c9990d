import { defineConfig } from "vitest/config";

const SUITES = ["install", "external", "ros", "bench"];
const SLOW = "test/**/*.slow.test.ts";

const needsOnlyNode = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: {
    name,
    include: [include],
    exclude: [`test/{${SUITES.join()}}/**`, ...exclude],
    // Loading the source again for each of its many files would take much of the time.
    isolate: false,
    // These reach no other host, and extra certificates slow the start of every process.
    env: { NODE_EXTRA_CA_CERTS: "" },
  },
});

export default defineConfig({
  test: {
    setupFiles: ["test/support/setup.ts"],
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 30_000 } },
    projects: [
      needsOnlyNode("node", "test/**/*.test.ts", [SLOW]),
      needsOnlyNode("slow", SLOW),
      ...SUITES.map((name) => ({
        extends: true as const,
        test: { name, include: [`test/${name}/*.test.ts`] },
      })),
    ],
  },
});
