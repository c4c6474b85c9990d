import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude },
});

export default defineConfig({
  test: {
    setupFiles: ["test/support/setup.ts"],
    // Loading the source again for each file would take a third of the suite's time.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 240_000,
    hookTimeout: 240_000,
    projects: [
      project("node", ["test/**/*.test.ts"], ["test/{install,external,ros,bench}/**"]),
      ...["install", "external", "ros", "bench"].map((name) =>
        project(name, [`test/${name}/*.test.ts`]),
      ),
    ],
  },
});
