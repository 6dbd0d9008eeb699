import { Scratch } from "../../io/jobs.js";
import { answerRequests } from "../../io/node/threads.js";
import { type LabelTask, performTask } from "./task.js";

const scratch = new Scratch();

answerRequests((task: LabelTask) => performTask(task, scratch).then(() => true));
