import { z } from "zod";

export const rosName = z
  .string({ error: "expected a ROS name" })
  .trim()
  .regex(/^[\w/]*$/, "expected letters, digits, _ and /");
