// Fills in stock react-jsonschema-form as a person would, and prints what it submits.
// Standard input is a list of {schema, uiSchema, formData, steps}.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM("<body></body>");
const { document } = window;
Object.assign(globalThis, { window, document });
if (!globalThis.navigator) globalThis.navigator = window.navigator;
// React looks for a document as it loads.
const { createElement } = await import("react");
const { flushSync } = await import("react-dom");
const { createRoot } = await import("react-dom/client");
const { default: Form } = await import("@rjsf/core");
const { default: validator } = await import("@rjsf/validator-ajv8");

const settled = () => new Promise((resolve) => setTimeout(resolve));

function find(selector) {
  const element = document.querySelector(selector);
  if (!element) throw new Error(`the form has no ${selector}`);
  return element;
}

function enter(element, value) {
  // Not `element.value = value`, which React would take for its own doing.
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value").set.call(element, value);
  for (const type of ["input", "change", "focusout"]) {
    element.dispatchEvent(new window.Event(type, { bubbles: true }));
  }
}

const actions = {
  type: (id, text) => enter(find(`[id="root_${id}"]:is(input, textarea)`), text),
  choose(id, label) {
    const menu = find(`select:is([id="root_${id}"], [id^="root_${id}__"])`);
    const options = [...menu.options];
    const option = options.find((each) => each.text === label);
    if (!option) throw new Error(`${id} offers ${options.map((each) => each.text)}, and not ${label}`);
    enter(menu, option.value);
  },
  add: (id) => find(`[id="root${id && "_"}${id}__add"]`).click(),
};

async function fill({ steps, ...props }) {
  const result = { submitted: null, errors: [], menus: [] };
  const fail = (error) => result.errors.push(String(error.property ? error.stack : error));
  console.error = console.warn = (...parts) => fail(parts.join(" "));
  const root = createRoot(document.body.appendChild(document.createElement("div")), { onUncaughtError: fail });
  const onSubmit = ({ formData }) => (result.submitted = formData);
  const onError = (errors) => errors.forEach(fail);
  try {
    flushSync(() => root.render(createElement(Form, { ...props, validator, onSubmit, onError })));
    for (const [action, ...rest] of steps) {
      flushSync(() => actions[action](...rest));
      await settled();
    }
    result.menus = [...new Set([...document.querySelectorAll("option")].map((option) => option.text))];
    document.querySelectorAll(".unsupported-field, .rjsf-config-error").forEach((each) => fail(each.textContent));
    document.querySelectorAll("input:invalid, select:invalid").forEach((each) => fail(`${each.id} is invalid`));
    find("button[type=submit]").click();
    await settled();
  } catch (error) {
    fail(error);
  }
  root.unmount();
  return result;
}

const results = [];
for (const form of JSON.parse(readFileSync(0, "utf8"))) results.push(await fill(form));
console.log(JSON.stringify(results));
