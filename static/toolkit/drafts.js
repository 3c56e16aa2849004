// Keeps what is typed into any form, in this tab, until the server says that it has saved it.
// So it outlasts another form on the page, a filter, a reload, a refusal and an expired sign-in.
// A form's draft belongs to its address; with data-draft="name", to its path and that name.

(() => {
  const { user } = document.body.dataset;
  if (!user) return;
  const RECEIPT_LENGTH = 16;
  const NEVER_KEPT = ["hidden", "password", "file", "submit", "button", "reset"];
  const receipt = () => document.cookie.match(/(?:^|; )form-received=(\w+)/)?.[1];
  // For each form: its key, its values as the server sent them, and the names typed in so far.
  const watched = new Map();

  function keyOf(form) {
    const url = new URL(form.getAttribute("action") ?? "", location);
    const purpose = [...form.querySelectorAll("[type=hidden]:is([name=action], [name=step])")];
    const name = form.dataset.draft ?? url.search + purpose.map(({ value }) => value);
    return `draft:${user}:${url.pathname}:${name}`;
  }

  function fieldsOf(form) {
    return [...form.elements].filter((field) => field.name && !field.disabled && !NEVER_KEPT.includes(field.type));
  }

  function valuesOf(form, asSent = false) {
    const values = {};
    for (const field of fieldsOf(form)) {
      values[field.name] ??= [];
      if (["checkbox", "radio"].includes(field.type)) {
        if (asSent ? field.defaultChecked : field.checked) values[field.name].push(field.value);
      } else if (asSent && field.options && !field.tomselect) {
        values[field.name].push(([...field.options].find((each) => each.defaultSelected) ?? field.options[0])?.value);
      } else values[field.name].push(asSent && !field.options ? field.defaultValue : field.value);
    }
    return values;
  }

  const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

  function keep(form, token) {
    const state = watched.get(form);
    if (!state?.touched) return;
    const values = valuesOf(form);
    const typed = Object.entries(values).filter(([name, value]) => state.names.has(name) || differ(value, state.sent[name]));
    state.token = token ?? state.token;
    if (!typed.length) sessionStorage.removeItem(state.key);
    else sessionStorage.setItem(state.key, JSON.stringify({ token: state.token, values: Object.fromEntries(typed) }));
  }

  function restore(form, values) {
    const before = valuesOf(form);
    const changed = fieldsOf(form).filter(({ name }) => values[name] && differ(values[name], before[name]));
    for (const field of changed) {
      const [value] = values[field.name];
      if (["checkbox", "radio"].includes(field.type)) field.checked = values[field.name].includes(field.value);
      else if (field.tomselect) choose(field, value);
      else field.value = value;
      field.closest("details")?.setAttribute("open", "");
      field.closest(".collapse")?.classList.add("show");
    }
    if (changed.length) form.prepend(document.getElementById("draft-notice").content.cloneNode(true));
  }

  function watch(form) {
    if (watched.has(form) || !fieldsOf(form).length) return;
    const key = keyOf(form);
    const { values = {} } = JSON.parse(sessionStorage.getItem(key)) ?? {};
    const state = { key, sent: valuesOf(form, true), names: new Set(Object.keys(values)) };
    watched.set(form, state);
    restore(form, values);
    state.touched = state.names.size > 0;
  }

  function forget(form) {
    const state = watched.get(form);
    sessionStorage.removeItem(state.key);
    Object.assign(state, { touched: false, names: new Set(), token: undefined });
  }

  function dropSaved() {
    for (const [key, draft] of Object.entries(sessionStorage)) {
      if (key.startsWith("draft:") && receipt() && JSON.parse(draft).token === receipt()) sessionStorage.removeItem(key);
    }
    // Back to a page whose form was saved: the browser still shows its values.
    for (const [form, state] of watched) if (state.token && state.token === receipt()) forget(form);
  }

  // Forms on one page share its token, so only the one sent last may answer to the receipt.
  function keepAll(sentForm) {
    for (const [form, state] of watched) {
      if (!form.isConnected) continue;
      if (sentForm) state.token = undefined;
      keep(form, form === sentForm ? form.elements.csrfmiddlewaretoken?.value.slice(0, RECEIPT_LENGTH) : undefined);
    }
  }

  const watchAll = () => document.querySelectorAll("main form[method=post]").forEach(watch);

  for (const type of ["input", "change", "click", "paste"]) {
    document.addEventListener(type, ({ target }) => {
      const state = watched.get(target.form);
      if (state) state.touched = true;
    });
  }
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-discards]")) [...watched.keys()].forEach(forget);
  });
  document.addEventListener("reset", ({ target }) => watched.has(target) && forget(target));
  window.addEventListener("submit", ({ target, defaultPrevented }) => {
    if (defaultPrevented) return;
    if (target.matches("[data-signs-out]")) {
      watched.clear();
      sessionStorage.clear();
    } else keepAll(target);
  });
  window.addEventListener("pagehide", () => keepAll());
  window.addEventListener("pageshow", ({ persisted }) => persisted && dropSaved());
  document.addEventListener("htmx:load", watchAll);
  dropSaved();
  watchAll();
})();
