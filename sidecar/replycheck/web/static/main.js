import "./header.js";
import "./playground.js";
import "./chart.js";
import "./jobs.js";
import "./banwords.js";
import "./settings.js";
import { startPolling } from "./state.js";

startPolling();
