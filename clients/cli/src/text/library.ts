import { timeAgo, visibleLine } from '@harness/client';
import { oneLine, visible, type LibraryEntry, type Output } from '@harness/contracts';
import { shortId, table } from './style.js';

const DESCRIPTION_CHARS = 70;

export function libraryText({ entries, more }: Output<'list_library'>): string {
  if (entries.length === 0) return 'The library is empty. The native agent fills it as it works.';
  const projects = [...new Set(entries.map(({ project }) => project))].map((project) => {
    const rows = entries
      .filter((entry) => entry.project === project)
      .map(({ name, kind, version, uses, description }) => [
        name,
        kind,
        String(version),
        String(uses),
        oneLine(description, DESCRIPTION_CHARS),
      ]);
    return `${visibleLine(project)}\n${table(['NAME', 'KIND', 'VERSION', 'USES', 'DESCRIPTION'], rows)}`;
  });
  return [...projects, ...(more ? ['There are more. Name one project with --folder.'] : [])].join('\n\n');
}

export function entryText({ name, kind, project, versions = [] }: LibraryEntry): string {
  const rows = versions.map(({ version, created_at, origin, uses, description }) => [
    String(version),
    timeAgo(created_at, Date.now()),
    shortId(origin.session),
    String(uses),
    description,
  ]);
  const shown = versions.find(({ text }) => text !== undefined);
  return [
    visibleLine(`${name}, a ${kind} of ${project}`),
    table(['VERSION', 'SAVED', 'SESSION', 'USES', 'DESCRIPTION'], rows),
    `Version ${shown?.version}:\n${visible(shown?.text ?? '')}`,
  ].join('\n\n');
}
