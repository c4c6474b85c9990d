import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  // Loading the source again for each of its many files would take much of npm test's time.
  test: { name, include, exclude, isolate: name !== "node" },
});

export default defineConfig({
  test: {
    setupFiles: ["test/support/setup.ts"],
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
