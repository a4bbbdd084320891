// The style sheet of the browse pages, with light and dark themes.

const icon = (strokes: string): string =>
  `url("data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='black' ` +
  `stroke-width='1.3' stroke-linecap='round' stroke-linejoin='round'>${strokes}</svg>")`;

export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f5f1, #131517);
  --card: light-dark(#fff, #1b1e21);
  --hover: light-dark(#f3f6f5, #23282c);
  --line: light-dark(#e3e1da, #2c3136);
  --text: light-dark(#1f2426, #e4e7e8);
  --dim: light-dark(#666d70, #949ca1);
  --accent: light-dark(#0b7078, #5cc8cf);
  --warning: light-dark(#a8391c, #ff9d80);
  --side: max(16px, calc((100% - 960px) / 2));
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.5 system-ui, sans-serif }
a { color: inherit; text-decoration: none }
ul, p, h1, pre, figure { margin: 0; padding: 0; list-style: none }
:focus-visible, .button:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: -2px }
progress { width: 100%; height: 14px; accent-color: var(--accent) }

header { display: flex; align-items: center; justify-content: space-between; gap: 16px; padding: 14px var(--side) }
.brand { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.brand b { margin-right: 6px; color: var(--accent); font-size: 17px; letter-spacing: -.02em }
.brand span { color: var(--dim) }
.button {
  display: inline-flex; align-items: center; gap: 6px; padding: 5px 12px; border: 1px solid var(--line);
  border-radius: 7px; background: var(--card); font-weight: 500; white-space: nowrap; cursor: pointer;
}
.button:hover { border-color: var(--accent) }
.button.primary { border-color: var(--accent); background: var(--accent); color: var(--card) }
.button input { position: absolute; width: 1px; opacity: 0 }

main { padding: 0 var(--side) 48px }
.places { display: flex; gap: 22px; overflow-x: auto; box-shadow: inset 0 -1px var(--line) }
.places a { padding: 8px 0; color: var(--dim); font-weight: 500; white-space: nowrap }
.places a:hover { color: var(--text) }
.places [aria-current=true] { box-shadow: inset 0 -2px var(--accent); color: var(--text) }
.crumbs { margin: 22px 0 14px; font-size: 19px; overflow-wrap: anywhere }
.crumbs h1 { display: inline; font: inherit; font-weight: 600 }
.crumbs a { color: var(--dim) }
.crumbs a:hover { color: var(--accent) }
.crumbs a::after { content: '/'; margin: 0 8px; color: var(--dim); opacity: .5 }

section, .card { overflow: hidden; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.bar {
  display: flex; align-items: center; gap: 8px; min-height: 50px; padding: 8px 16px;
  border-bottom: 1px solid var(--line);
}
.bar span { color: var(--dim); font-size: 13px }
.bar .facts { flex: 1 }
time { white-space: nowrap }
.bar input {
  flex: 1; min-width: 0; padding: 6px 8px; margin-left: -8px; border: 0; border-radius: 6px; background: none;
  font: inherit;
}
.empty { padding: 40px 16px; color: var(--dim); text-align: center; overflow-wrap: anywhere }
.refused { color: var(--warning) }
footer { display: flex; justify-content: center; gap: 8px; margin-top: 16px }

.rows { padding: 4px 0 }
.rows li { content-visibility: auto; contain-intrinsic-size: auto 35px }
.rows a {
  display: grid; grid-template-columns: 16px 1fr 64px 104px; align-items: center; gap: 12px; padding: 7px 16px;
}
.rows a:hover { background: var(--hover) }
.rows b { font-weight: 400; white-space: pre-wrap; overflow-wrap: anywhere }
.rows span, .rows time {
  color: var(--dim); font-size: 13px; font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap;
}
.folder + b { font-weight: 500 }
.other + b { color: var(--dim) }
i { width: 16px; height: 16px; background: var(--dim); mask: var(--icon) }
i.folder {
  background: var(--accent); --icon: ${icon("<path fill='black' fill-opacity='.25' d='M1.7 3h4l1.5 2h7.1v8H1.7z'/>")};
}
i.file { --icon: ${icon("<path d='M3.5 1.7h5.5l3.5 3.5v9h-9zM9 1.7v3.5h3.5'/>")} }
i.image {
  --icon: ${icon("<path d='M2 2.7h12v10.6H2zM2 11l3.5-3.5 3 3 2-2L14 12'/><circle cx='10.7' cy='5.7' r='.4'/>")};
}
i.other { --icon: ${icon("<circle cx='8' cy='8' r='5.5'/><path d='M4.2 11.8l7.6-7.6'/>")} }
i.up { background: var(--text); --icon: ${icon("<path d='M8 10.5v-8M5 5.5l3-3 3 3M2.5 10.5v3h11v-3'/>")} }

.text { display: flex }
.text pre { padding: 14px 16px; overflow-x: auto; tab-size: 4 }
.text pre, .text code { font: 12.5px/20px ui-monospace, Menlo, monospace }
.text [aria-hidden] {
  flex: none; padding-right: 0; color: var(--dim); opacity: .6; text-align: right; user-select: none;
}
figure { padding: 24px; background: repeating-conic-gradient(var(--hover) 0 25%, var(--card) 0 50%) 0 0 / 20px 20px }
img { display: block; max-width: 100%; max-height: 75vh; margin: auto }

.card { width: min(560px, 100% - 32px); margin: 14vh auto; padding: 28px; overflow-wrap: anywhere }
.card h1 { margin-bottom: 6px; font-size: 19px; font-weight: 600 }
.card p:not(.refused) { color: var(--dim) }
.card .button { margin-top: 18px }
.steps > div:not(:last-child) { display: none }

.drop {
  position: fixed; inset: 0; z-index: 2; display: none; padding: 16px;
  background: color-mix(in srgb, var(--page) 92%, transparent);
}
.dragging .drop { display: grid }
.drop p {
  display: grid; place-content: center; padding: 24px; border: 2px dashed var(--accent); border-radius: 14px;
  color: var(--dim); text-align: center;
}
.drop b { color: var(--text); font-size: 22px }
.uploads {
  position: fixed; right: 16px; bottom: 16px; z-index: 1; width: min(340px, 100% - 32px); max-height: 50vh;
  overflow-y: auto; border: 1px solid var(--line); border-radius: 10px; background: var(--card);
  box-shadow: 0 8px 28px #0003;
}
.uploads:empty { display: none }
.uploads li { display: grid; padding: 10px 16px; overflow-wrap: anywhere }
.uploads li + li { border-top: 1px solid var(--line) }
.uploads b { font-weight: 500 }
.uploads [href] { color: var(--accent) }

@media (width < 560px) {
  .rows a { grid-template-columns: 16px 1fr auto; gap: 0 12px; padding: 8px 16px }
  .rows time { grid-area: 2 / 2; font-size: 12px; text-align: left }
}
`;
