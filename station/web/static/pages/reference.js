import { follow } from "../station.js";

follow({});
