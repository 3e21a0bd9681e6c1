import type { Schemas } from "../../api/client";
import { count, joined, plural } from "../../lib/format";

/** A count that the server did not give is said to be missing, and never shown as 0. */
export const tokens = ({ prompt_tokens: read, completion_tokens: written, uncounted }: Schemas["Usage"]) =>
  joined(
    read + written > 0 && `${count(read)} tokens in, ${count(written)} out`,
    uncounted > 0 && `no token count for ${plural(uncounted, "answer")}`,
  );
