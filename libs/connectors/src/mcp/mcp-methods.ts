import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { descriptionOf, type Definition } from '../definition.js';
import { Names } from '../names.js';
import { SchemaImporter } from '../schema-importer.js';

export function mcpMethods(tools: Tool[]): Pick<Definition, 'methods' | 'shared_schemas' | 'left_out'> {
  const names = new Names();
  const schemas = new SchemaImporter();
  const needsTasks = (tool: Tool): boolean => tool.execution?.taskSupport === 'required';
  const methods = tools
    .filter((tool) => !needsTasks(tool))
    .map(({ name, title, description, annotations, inputSchema, outputSchema }) => ({
      name: names.take(name),
      description: descriptionOf(description ?? title),
      target: name,
      read_only: annotations?.readOnlyHint === true,
      input_schema: { properties: {}, ...schemas.import(inputSchema, inputSchema) },
      output_schema: outputSchema && schemas.import(outputSchema, outputSchema),
    }));
  const left_out = tools.filter(needsTasks).map(({ name }) => `${name}: it runs only as an MCP task.`);
  return { methods, shared_schemas: schemas.shared, left_out };
}
