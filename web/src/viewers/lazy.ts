/** The viewers with large libraries, each fetched when it is first shown. */

import { lazy } from "react";

export const CodeEditor = lazy(() => import("./CodeEditor"));
export const Markdown = lazy(() => import("./Markdown"));
export const MeshViewer = lazy(() => import("./MeshViewer"));
