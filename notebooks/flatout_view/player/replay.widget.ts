// The anywidget entry, for any notebook.

import type { RenderProps } from "@anywidget/types";
import { html } from "../bridge/dom.ts";
import { mountCharts } from "../replay/charts/index.ts";
import { Binding } from "./binding.ts";

function render({ model, el }: RenderProps): () => void {
  const host = el.appendChild(html("div"));
  const binding = new Binding(host);
  const disconnect = binding.connect(model, mountCharts);
  return () => {
    disconnect();
    binding.replay.destroy();
    host.remove();
  };
}

export default { render };
