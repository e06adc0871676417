// The progress card of the Your graph tab. It follows the server's latest training, also after a reload or a network cut.

function createTrainingCard(section, page, onChange) {
  const find = (selector) => section.querySelector(selector);
  let [status, timer, latestRequest] = [{ state: "idle" }, null, 0];

  function show(next) {
    const changed = next.id !== status.id || next.state !== status.state;
    const { state, name, steps = [], share, html = "" } = (status = next);
    find(".running").hidden = state !== "running";
    find(".running h2 span").textContent = `Training ${name}`;
    find(".running ol").replaceChildren(...steps.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
    if (share == null) find(".running progress").removeAttribute("value");
    else find(".running progress").value = share;
    if (!changed) return;
    find(".outcome").innerHTML = html.trim();
    onChange(state);
  }

  // A reply without a state is a failed call, which says nothing about the training; so the card stays, and asks again.
  async function request(name, body) {
    clearTimeout(timer);
    const number = ++latestRequest;
    const reply = await page.call(name, body);
    if (number !== latestRequest) return reply;
    find(".offline").hidden = Boolean(reply.state);
    if (reply.state) show(reply);
    if (status.state === "running" || (name === "train" && reply.error)) timer = setTimeout(refresh, reply.state ? 400 : 1500);
    return reply;
  }

  const refresh = () => request("training");
  return {
    refresh,
    start: (body) => request("train", body),
    cancel: () => request("training", { cancel: status.id }),
    isRunning: () => status.state === "running",
  };
}
