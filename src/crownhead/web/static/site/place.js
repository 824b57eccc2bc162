// Detection of an exported site, in which a worker replaces the server.

import { t } from "../lib/i18n.js";

export const isSite = "site" in document.documentElement.dataset;

/** The message for features that an exported site does not have. */
export const FULL_PROGRAM = t("site.full_program");
