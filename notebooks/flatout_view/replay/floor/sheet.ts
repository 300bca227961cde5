import drawing from "./drawing.css";
import footer from "./footer.css";
import line from "./line.css";

/** The floor's styles. The line's come last, since it lays a narrow page out. */
export const floorSheet = drawing + footer + line;
