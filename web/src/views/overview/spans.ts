/** A frame can have 100,000 of these, so each holds little and works the rest out when asked. */

import type { Span } from "../../charts/paintTimeline";
import { categoryColor, NEUTRAL } from "../../lib/colors";
import { type Costs, CostSum, type Draws, isEstimated, textAt, titleOf } from "../../lib/draws";
import { joined, marked, percent } from "../../lib/format";
import { explorerUrl } from "../../lib/url";

export interface Frame {
  snapshot: number;
  draws: Draws;
  costs: Costs;
}

export const describe = ({ text, total }: Costs, cost: number, isRough: boolean) =>
  joined(marked(isRough, text(cost)), !!total && `${percent(cost / total)} of the frame`);

export class DrawSpan implements Span {
  constructor(
    readonly start: number,
    readonly length: number,
    private readonly frame: Frame,
    private readonly draw: number,
  ) {}

  get name() {
    return titleOf(this.frame.draws, this.draw);
  }
  get color() {
    return categoryColor(textAt(this.frame.draws.category, this.draw));
  }
  get estimated() {
    return !this.frame.costs.inClocks && isEstimated(this.frame.draws, this.draw);
  }
  detail() {
    const [{ draws, costs }, draw] = [this.frame, this.draw];
    const cost = describe(costs, costs.of(draws)[draw] ?? 0, this.estimated);
    return joined(cost, textAt(draws.category, draw), `ID ${draws.api_id[draw]}`);
  }
  url() {
    return explorerUrl(this.frame.snapshot, { draw: this.frame.draws.api_id[this.draw] });
  }
}

/** It grows as its draws are added. */
export class MarkerSpan implements Span {
  length = 0;
  readonly color = NEUTRAL;
  readonly sum = new CostSum();

  constructor(
    readonly start: number,
    readonly name: string,
    private readonly frame: Frame,
    private readonly pass: number | undefined,
    /** The path of the labels around it, with its last slash. */
    readonly outer: string,
  ) {}

  get estimated() {
    return this.sum.isRough;
  }
  detail() {
    return `Its draws: ${describe(this.frame.costs, this.sum.value ?? 0, this.estimated)}`;
  }
  url() {
    return explorerUrl(this.frame.snapshot, { pass: this.pass, marker: this.outer + this.name });
  }
}
