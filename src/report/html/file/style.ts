import { FRAME_STYLE } from "../style/frame.js";

/** The one-file report shows the case and the panel that the address names, or else the overview. */
export const FILE_STYLE = `${FRAME_STYLE}
::highlight(match) { background: #ffe066; color: #1b1f24; }

.case, .panel, main:has(.case:target, .case :target) #overview { display: none; }
.case:target, .case:has(:target), .case:target .first, .panel:target, .panel:has(:target) { display: block; }
#overview, .case, .panel { scroll-margin-top: 100rem; }

@media (max-width: 60rem) {
  main:has(.case:target, .case :target) + #cases { display: none; }
}
@media print {
  .frame { display: block; }
  #cases, .bar a { display: none; }
}
`;
