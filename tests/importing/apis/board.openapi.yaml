openapi: 3.0.3
info: {title: Job board, version: "1"}
paths:
  /companies:
    get:
      operationId: listCompanies
      summary: Lists the companies.
      parameters:
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: limit, in: query, schema: {type: integer, maximum: 50, default: 7}}
        - {name: q, in: query, schema: {type: string}}
        - {name: X-Trace, in: header, schema: {type: string}}
      responses:
        200:
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Company"}}
  /jobs:
    get:
      operationId: list-jobs
      summary: Lists jobs.
      description: "Newest last: see `page`."
      parameters:
        - {name: from, in: query, description: Who posted it., schema: {type: string, enum: [agency, direct]}}
        - {name: companyId, in: query, schema: {type: string}}
        - {name: page, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {name: per_page, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 30}}
        - {name: sort, in: query, schema: {type: array, items: {type: string}}}
      responses:
        200:
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Job"}}
                  meta: {type: object, properties: {totalCount: {type: integer}, nextPage: {type: integer}}}
        400: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createJob
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/JobFields"
                - required: [title, status, from, openings, companyId]
                  properties: {companyId: {type: integer}, id: {type: integer, readOnly: true}}
  /jobs/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getJob
      responses:
        200:
          content:
            application/json:
              schema: {type: object, properties: {data: {$ref: "#/components/schemas/Job"}}}
    patch:
      operationId: updateJob
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {job: {$ref: "#/components/schemas/JobFields"}}}
    delete:
      operationId: deleteJob
  /jobs/{id}/repost:
    post:
      operationId: repostJob
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
  /jobs/{id}/skills:
    get:
      operationId: listJobSkills
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
  /jobs/{id}/skills/{skillId}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
      - {name: skillId, in: path, required: true, schema: {type: integer}}
    put: {operationId: addJobSkill}
    delete: {operationId: removeJobSkill}
  /skills:
    get:
      parameters:
        - {name: cursor, in: query, schema: {type: string}}
components:
  responses:
    Failure:
      content:
        application/json:
          schema:
            properties:
              fault: {properties: {code: {type: integer}, message: {type: string}}}
  schemas:
    Company:
      properties:
        id: {type: integer}
        name: {type: string}
        city: {type: string}
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
    JobFields:
      type: object
      properties:
        title: {type: string, pattern: '^\P{C}+$'}
        status: {type: string, enum: [draft, open, filled]}
        from: {type: string, enum: [agency, direct]}
        openings: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 9}
        details: {type: object, nullable: true, properties: {remote: {type: string, enum: [yes, no]}}}
    Job:
      allOf:
        - $ref: "#/components/schemas/JobFields"
        - properties:
            id: {type: integer}
            company: {$ref: "#/components/schemas/Company"}
            createdAt: {type: string, format: date-time}
