import { follow } from "../core/station.js";

follow({});
