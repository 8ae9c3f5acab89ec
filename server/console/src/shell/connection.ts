import type { Session } from "../page";
import { h, set, setText } from "../ui/dom";
import { number } from "../ui/format";

/** Says whether the page is current, and whether the server can save. */
export function connection(session: Session): { light: HTMLElement; banner: HTMLElement } {
  const { freshness, monitor, signal } = session;
  const light = h("span");
  const banner = h("div", { class: "banner", role: "alert" });
  freshness.watch(signal, () => {
    const { trouble } = freshness;
    const { status, unready } = monitor;
    const live = status ? `Live · tick ${number(status.tick)}` : "Live";
    const warning = trouble
      ? `${trouble} What you see may be out of date. Trying again…`
      : unready?.message;
    // A node drains before it stops, and saves as usual meanwhile.
    const isDraining = status?.node && unready?.body.error === "shutting_down";
    const whyUnready = isDraining ? "Draining" : "Not saving";
    set(light, {
      class: warning ? "light lost" : "light",
      title: status && `Troupe ${status.version}`,
    });
    setText(light, trouble ? "Not live" : unready ? whyUnready : live);
    setText(banner, warning ?? "");
    document.body.classList.toggle("stale", trouble !== undefined);
  });
  signal.addEventListener("abort", () => document.body.classList.remove("stale"));
  return { light, banner };
}
