// Each view turns the server's answer, and the place that was asked for, into elements.

import { bar, element, facts, link, memory, number, pager, size, small, state, table } from "./parts.js";

const partitionName = (label) => (label ? `Partition ${label}` : "Default partition");
const when = (milliseconds) => new Date(milliseconds).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
const percent = (amount) => `${Math.round(amount.percent * 10) / 10}%`;
const share = (amount) => [percent(amount), small(size(amount))];
const locality = ({ locality }) => [locality.nodeLocal, locality.rackLocal, locality.offSwitch].map(number).join(" / ");

function queueName({ path, state: reached }) {
  const steps = path.split(".");
  const name = link("applications", { search: path }, steps.at(-1), { title: path, "--depth": steps.length - 1 });
  return [name, reached !== "RUNNING" && [" ", state(reached)]];
}

function queueBar({ guarantee, used, maximum }) {
  return bar(`${percent(used)} used, ${percent(guarantee)} guaranteed, ${percent(maximum)} at most`, {
    maximum: maximum.percent,
    over: used.percent > guarantee.percent ? used.percent : 0,
    used: Math.min(used.percent, guarantee.percent),
    guarantee: guarantee.percent,
  });
}

export function queues(cluster) {
  const legend = { used: "Used", over: "Used above the guarantee", guarantee: "Guarantee", maximum: "Maximum" };
  const columns = [
    ["Queue", queueName, "tree"],
    ["Share of the partition", queueBar, "wide"],
    ["Used", (queue) => share(queue.used), "number"],
    ["Guarantee", (queue) => share(queue.guarantee), "number"],
    ["Maximum", (queue) => share(queue.maximum), "number"],
    ["Applications", (queue) => number(queue.applications), "number"],
    ["Waiting", (queue) => number(queue.waiting), "number"],
  ];
  return [
    facts({
      "Applications running": number(cluster.running),
      "Applications accepted": number(cluster.accepted),
      "Containers running": number(cluster.containers),
      "Containers waiting": number(cluster.waiting),
      Nodes: number(cluster.nodes),
    }),
    cluster.partitions.map(({ name, lent, total, queues }) => [
      element("h2", null, partitionName(name), " ", small(size(total), name && (lent ? ", shared" : ", exclusive"))),
      table(partitionName(name), columns, queues),
    ]),
    element("p.legend", null, Object.entries(legend).map(([kind, text]) => element(`span.${kind}`, null, text))),
  ];
}

export function applications(found, place) {
  const columns = [
    ["Application", (app) => [link(`applications/${app.id}`, {}, app.name), small(app.id)], "text"],
    ["User", (app) => [app.user, small(app.namespace)], "text"],
    ["Queue", (app) => app.queue, "text"],
    ["State", (app) => [state(app.state), small(app.progress && `${app.progress} done`)]],
    ["Containers", (app) => [number(app.running), small(app.waiting > 0 && `${number(app.waiting)} waiting`)], "number"],
    ["Memory", (app) => [memory(app.used.memory), small(`${number(app.used.vcores)} vcores`)], "number"],
    ["Node / rack / off", locality, "number"],
    ["Why it waits, or ended", (app) => [element("span.reason", null, app.reason), small(app.diagnostics)], "prose"],
  ];
  return [table("Applications", columns, found.rows), pager(place, found, "application")];
}

export function application({ application: app, tasks, ...containers }, place) {
  const counts = { Containers: "count", Waiting: "waiting", Running: "running", Succeeded: "succeeded" };
  const taskColumns = [
    ["Task", (task) => task.name],
    ["Partition", (task) => task.nodeLabel || "default"],
    ...Object.entries(counts).map(([heading, key]) => [heading, (task) => number(task[key]), "number"]),
  ];
  const containerColumns = [
    ["Pod", (pod) => pod.pod],
    ["Node", (pod) => pod.node && link("nodes", { search: pod.node }, pod.node, { "data-key": pod.pod })],
    ["Locality", (pod) => pod.locality],
    ["Size", (pod) => size(pod.size)],
    ["State", (pod) => [state(pod.state), small(pod.detail)], "prose"],
  ];
  return [
    element("h1", null, app.name, small(`${app.id}, ${app.type}, in namespace ${app.namespace}`)),
    facts({
      State: state(app.state),
      User: app.user,
      Queue: app.queue,
      Priority: number(app.priority),
      Submitted: when(app.started),
      ...(app.finished ? { Ended: when(app.finished) } : { Holds: size(app.used) }),
      "Node / rack / off-switch": locality(app),
      "MiB-seconds": number(app.memorySeconds),
      "Vcore-seconds": number(app.vcoreSeconds),
    }),
    app.diagnostics && element("p.notice", null, app.diagnostics),
    element("h2", null, "Tasks"),
    table("Tasks", taskColumns, tasks),
    element("h2", null, "Containers"),
    table("Containers", containerColumns, containers.rows),
    pager(place, containers, "container"),
  ];
}

function gauge(used, total, spell) {
  const text = `${spell(used)} of ${spell(total)}`;
  return [bar(text, { used: (100 * used) / total }), small(text)];
}

function cpu({ limit }) {
  if (!limit) return small("No limit");
  const use = limit.used === null ? "Use not measured" : `${number(limit.used)} used`;
  const text = `${use}; limit ${number(limit.cores)} of ${number(limit.nodeCores)} cores`;
  const part = (cores) => (100 * cores) / limit.nodeCores;
  return [bar(text, { maximum: part(limit.cores), used: part(limit.used), guarantee: part(limit.cores) }), small(text)];
}

export function nodes(found, place) {
  const columns = [
    ["Node", (node) => node.name],
    ["State", (node) => [state(node.state), small(node.note)], "text"],
    ["Containers", (node) => number(node.containers), "number"],
    ["Memory", (node) => gauge(node.used.memory, node.total.memory, memory)],
    ["Vcores", (node) => gauge(node.used.vcores, node.total.vcores, number)],
    ["CPU use against the limit", cpu],
  ];
  const groupOf = (node) => `${partitionName(node.label)}, rack ${node.rack}`;
  return [table("Nodes", columns, found.rows, groupOf), pager(place, found, "node")];
}
