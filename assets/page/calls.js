// Calls to the server, by addresses relative to the page, so that it works under any path and inside a frame.
// A call never throws: it gives { error } instead. One that lacks the password waits until the form has it.

function createCalls(form) {
  let [password, entered, accepted] = ["", null, false];

  function askPassword(error) {
    form.querySelector(".error").textContent = password ? error : "";
    form.hidden = false;
    form.elements.password.select();
    return (entered ??= new Promise((resolve) => {
      form.addEventListener("submit", () => {
        [password, form.hidden, entered] = [form.elements.password.value, true, null];
        resolve();
      }, { once: true });
    }));
  }

  async function send(address, method, body) {
    try {
      const used = password;
      const response = await fetch(address, { method, body, headers: { "X-Password": encodeURIComponent(used) } });
      const reply = await response.json();
      const lockedOut = response.status === 429 && !accepted && used;
      accepted ||= response.ok;
      if (response.status !== 401 && !lockedOut) return reply;
      if (used === password) await askPassword(reply.error);
      return send(address, method, body);
    } catch {
      return { error: "The server did not answer. Is it still running?" };
    }
  }

  return {
    call: (name, body = {}) => send(`kgqa/call/${name}`, "POST", JSON.stringify(body)),
    upload: (file) => send(`kgqa/upload?name=${encodeURIComponent(file.name)}`, "PUT", file),
  };
}
