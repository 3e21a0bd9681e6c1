import { StreamLanguage } from "@codemirror/language";
import { sqlite } from "@codemirror/legacy-modes/mode/sql";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

const NUMBER = { regex: /0x[\da-f]+u?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?[fhlu]*/i, token: "number" };
const STRING = { regex: /"(?:[^\\"]|\\.)*"/, token: "string" };

/** GLSL and HLSL, whose words do not clash. */
const shader = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    { regex: /\/\*/, token: "comment", next: "comment" },
    { regex: /#\s*\w+/, token: "meta" },
    {
      regex:
        /(?:if|else|for|while|do|switch|case|default|break|continue|return|discard|struct|layout|uniform|buffer|shared|in|out|inout|const|static|flat|precision|highp|mediump|lowp|readonly|writeonly|restrict|coherent|cbuffer|register|packoffset|groupshared|row_major|column_major)\b/,
      token: "keyword",
    },
    {
      regex:
        /(?:void|(?:bool|u?int|float|half|double|min16float)(?:\d(?:x\d)?|\d+_t)?|(?:[biud]|f16)?(?:vec|mat)\d(?:x\d)?|[iu]?(?:sampler|texture|image)(?:\dD|Cube|Buffer)\w*|sampler|(?:RW)?Texture\w+|Sampler\w*State)\b/,
      token: "type",
    },
    { regex: /(?:true|false)\b/, token: "atom" },
    { regex: /gl_\w+|[a-z_]\w*(?=\()/i, token: "builtin" },
    { regex: /[a-z_]\w*/i, token: "variable" },
    NUMBER,
    STRING,
  ],
  comment: [
    { regex: /.*?\*\//, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ],
});

/** SPIR-V as text, and drivers' assembly. */
const assembly = simpleMode({
  start: [
    { regex: /(?:;|\/\/).*/, token: "comment" },
    // IR3 begins a line with its number and its encoding.
    {
      regex: /(\s*\d+\[[\da-f_]+\]\s*)((?:\(\w+\))*)([\w.]+)/,
      token: ["comment", "meta", "keyword"],
      sol: true,
    },
    { regex: /Op[A-Z]\w*/, token: "keyword" },
    { regex: /%\w+|(?:h?[rc]|[vs]|ssa_)\d+(?:\.[xyzw]+)?\b/, token: "type" },
    { regex: /\s*[a-z_][\w.]*/, token: "keyword", sol: true },
    { regex: /[a-z_][\w.]*/i, token: "variable" },
    NUMBER,
    STRING,
  ],
});

const json = simpleMode({
  start: [
    { regex: /"(?:[^\\"]|\\.)*"(?=\s*:)/, token: "type" },
    { regex: /true|false|null/, token: "atom" },
    STRING,
    NUMBER,
  ],
});

export const SYNTAXES = {
  shader: StreamLanguage.define(shader),
  assembly: StreamLanguage.define(assembly),
  json: StreamLanguage.define(json),
  sql: StreamLanguage.define(sqlite),
  text: [],
};

export type Syntax = keyof typeof SYNTAXES;
