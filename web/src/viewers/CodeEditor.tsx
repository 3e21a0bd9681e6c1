import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import { type Syntax, SYNTAXES } from "./syntaxes";

interface Props {
  label: string;
  text: string;
  syntax: Syntax;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  /** On Ctrl+Enter. */
  onRun?: () => void;
}

const colors = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], color: "var(--violet)" },
  { tag: tags.typeName, color: "var(--accent)" },
  { tag: [tags.number, tags.atom, tags.bool], color: "var(--cost)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.standard(tags.variableName), color: "var(--warn)" },
  { tag: tags.comment, color: "var(--faint)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--mono)",
    fontVariantLigatures: "none",
    lineHeight: "1.55",
    scrollbarWidth: "thin",
  },
  "& .cm-content": { caretColor: "var(--text)", padding: "8px 0" },
  "& .cm-gutters": { background: "var(--panel)", color: "var(--faint)", border: "none", padding: "0 6px" },
  "& .cm-panels": { background: "var(--raised)", color: "var(--text)", borderColor: "var(--line)" },
  "& .cm-textfield, & .cm-button": {
    background: "var(--panel)",
    color: "inherit",
    border: "1px solid var(--line-strong)",
  },
  "& .cm-selectionMatch": { background: "var(--selected)" },
});

/** Typing over highlighted text makes Chromium copy its style inline, which the policy forbids. */
const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || data == null || state.readOnly || state.selection.main.empty)
      return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export default function CodeEditor({ label, text, syntax, onChange, onRun }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent((next: string) => next !== text && onChange?.(next));
  const run = useEffectEvent(() => onRun?.());
  const currentText = useEffectEvent(() => text);
  const readOnly = !onChange;

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it adds a <style> element,
    // which the Content-Security-Policy forbids.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const view = new EditorView({
      root,
      parent: root,
      doc: currentText(),
      extensions: [
        theme,
        typeOver,
        lineNumbers(),
        history(),
        highlightSelectionMatches(),
        syntaxHighlighting(colors),
        SYNTAXES[syntax],
        keymap.of([
          { key: "Mod-Enter", run: () => (run(), true) },
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, syntax, readOnly]);

  useEffect(() => {
    const view = editor.current;
    if (view && view.state.doc.toString() !== text) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    }
  }, [text]);

  return <div className="code" ref={host} />;
}
