// The views that need the Python server. They are imported dynamically, and an exported site omits them.

import { createBallotsView } from "./ballots.js";
import { drill } from "./drill.js";
import { learn } from "./learn.js";
import { createProblemCheckView } from "./problem-check.js";
import { createPatternView } from "./pattern.js";
import { quiz } from "./quiz.js";
import { createReportView } from "./report.js";
import { train } from "./train.js";

export const TEACHING_VIEWS = [
  ["analyse/ballots", [createBallotsView, "#analyse"]],
  ["games/check", [createProblemCheckView, "#games"]],
  ["games/pattern", [createPatternView, "#games"]],
  ["games/report", [createReportView, "#games"]],
  ["review/quiz", [quiz, "#train"]],
  ["train", [train, "#train"]],
  ["train/drill", [drill, "#train"]],
  ["learn", [learn, "#learn"]],
];
