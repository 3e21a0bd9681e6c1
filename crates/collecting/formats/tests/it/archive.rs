//! Builds `.sdp` archives as SDPCLI is described to write them.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use rusqlite::Connection;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::scratch::Scratch;

const HEADERS: [(&str, &str); 8] = [
    (
        "DrawCallParameters",
        "DrawCallApiID,CaptureID,ApiName,SubmitIdx,CmdBufferIdx,DrawcallIdx,VertexCount,IndexCount,\
         InstanceCount,FirstVertex,FirstIndex,VertexOffset,FirstInstance,DrawCount,GroupCountX,\
         GroupCountY,GroupCountZ",
    ),
    (
        "DrawCallBindings",
        "DrawCallApiID,CaptureID,PipelineID,DescriptorSetID,SlotNum,ImageViewID,BufferID,SamplerID,\
         ImageLayout,TexBufferView,Offset,Range,AccelStructID,TensorID,TensorViewID",
    ),
    (
        "DrawCallRenderTargets",
        "DrawCallApiID,CaptureID,RenderPassID,FramebufferID,AttachmentIndex,AttachmentResourceID,\
         AttachmentType",
    ),
    ("DrawCallVertexBuffers", "DrawCallApiID,CaptureID,Binding,BufferID"),
    ("DrawCallIndexBuffers", "DrawCallApiID,CaptureID,BufferID,Offset,IndexType"),
    ("PipelineVertexInputBindings", "PipelineID,CaptureID,Binding,Stride,InputRate"),
    ("PipelineVertexInputAttributes", "PipelineID,CaptureID,Location,Binding,Format,Offset"),
    ("DrawCallMetrics", "CaptureID,DrawID,SubmitCount,ReplayHandleID,MetricID,MetricName,Value"),
];

const SDK_TABLES: &str = "
    CREATE TABLE VulkanSnapshotGraphicsPipelines (captureID, resourceID, layoutID, renderPass);
    CREATE TABLE VulkanSnapshotComputePipelines (captureID, resourceID, layoutID);
    CREATE TABLE VulkanSnapshotShaderStages (captureID, pipelineID, stageType, shaderModuleID, pName);
    CREATE TABLE VulkanSnapshotShaderData (captureID, pipelineID, shaderStage, shaderDisasm);
    CREATE TABLE VulkanSnapshotTextures
        (captureID, resourceID, width, height, depth, format, layerCount, levelCount);
    CREATE TABLE VulkanSnapshotImageViews (captureID, resourceID, imageID, format);
    CREATE TABLE VulkanSnapshotByteBuffers (captureID, resourceID, sequenceID, offset, data BLOB);
    CREATE TABLE ADBDevice (deviceName, productModel, productManufacturer, boardPlatform);
    CREATE TABLE Capture (captureID, captureType, processID, rendererString, startTimeTOD);
    CREATE TABLE Process (pid, uid);
    INSERT INTO ADBDevice VALUES ('serial', 'Phone 9', 'Maker', 'kalama');
    INSERT INTO Process VALUES (812, 'com.example.game');";

pub const TEXELS: [u8; 16] = [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 9, 9, 9, 255];
/// Enough to be stored as SPIR-V, and too little to be reflected.
pub const SPIRV_MAGIC: [u8; 4] = [3, 2, 0x23, 7];

#[derive(Clone, Default)]
pub struct Archive {
    /// With `/` in their names.
    pub files: BTreeMap<String, Vec<u8>>,
    sql: String,
}

impl Archive {
    /// The SDK's tables, without a snapshot.
    pub fn empty() -> Self {
        let archive = Self::default().file("version.txt", r#"{"version": "2026.1"}"#);
        archive.sql(SDK_TABLES)
    }

    /// Snapshot 2, with one indexed draw that has two counters and one of everything.
    pub fn minimal() -> Self {
        Self::empty().with_snapshot(2, 18250)
    }

    pub fn with_snapshot(self, id: u64, clocks: u32) -> Self {
        let vertices = floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
        let metrics =
            format!("{id},1,1,900,7,Clocks,{clocks}\n{id},1,1,900,8,\"% Shaders Busy\",61.5");
        self.csv(id, "DrawCallParameters", &format!("410,{id},vkCmdDrawIndexed,1,1,1,0,3,1,0,0,0,0,0,0,0,0"))
            .csv(id, "DrawCallBindings", &format!("410,{id},70,55,0,31,0,12,5,0,0,18446744073709551615,0,0,0"))
            .csv(id, "DrawCallRenderTargets", &format!("410,{id},20,21,0,33,Color"))
            .csv(id, "DrawCallVertexBuffers", &format!("410,{id},0,40"))
            .csv(id, "DrawCallIndexBuffers", &format!("410,{id},41,0,UINT16"))
            .csv(id, "PipelineVertexInputBindings", &format!("70,{id},0,12,VERTEX"))
            .csv(id, "PipelineVertexInputAttributes", &format!("70,{id},0,0,106,0"))
            .csv(id, "DrawCallMetrics", &metrics)
            .sql(&format!(
                "INSERT INTO Capture VALUES ({id}, 4, 812, 'Adreno (TM) 740', 1767607200000000);
                 INSERT INTO VulkanSnapshotGraphicsPipelines VALUES ({id}, 70, 65, 20), ({id}, 71, 65, 20);
                 INSERT INTO VulkanSnapshotShaderStages
                     VALUES ({id}, 70, 1, 60, 'main'), ({id}, 70, 16, 61, 'main');
                 INSERT INTO VulkanSnapshotImageViews VALUES ({id}, 31, 30, 43), ({id}, 33, 32, 37);
                 INSERT INTO VulkanSnapshotTextures
                     VALUES ({id}, 30, 2, 2, 1, 43, 1, 2), ({id}, 32, 1280, 720, 1, 37, 1, 1);"
            ))
            .payload(id, 30, &[&TEXELS[..], &[1, 2, 3, 4]].concat())
            .payload(id, 40, &vertices)
            .payload(id, 41, &[0, 0, 1, 0, 2, 0])
            .payload(id, 60, &[SPIRV_MAGIC, [1; 4]].concat())
            .payload(id, 61, &[SPIRV_MAGIC, [2; 4]].concat())
    }

    pub fn file(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.files.insert(name.to_owned(), bytes.as_ref().to_vec());
        self
    }

    pub fn without(mut self, part_of_name: &str) -> Self {
        self.files.retain(|name, _| !name.contains(part_of_name));
        self
    }

    pub fn csv(self, id: u64, table: &str, rows: &str) -> Self {
        let mark = if table == "DrawCallMetrics" { "\u{feff}" } else { "" };
        let text = format!("{mark}{}\n{rows}\n", header(table)).replace('\n', "\r\n");
        self.file(&format!("snapshot_{id}/{table}.csv"), text)
    }

    /// The database's copy of a CSV file. `rows` are SQL tuples.
    pub fn table(self, table: &str, rows: &str) -> Self {
        self.sql(&format!(
            "CREATE TABLE {table} ({}); INSERT INTO {table} VALUES {rows};",
            header(table)
        ))
    }

    pub fn sql(mut self, sql: &str) -> Self {
        self.sql += sql;
        self.sql += ";\n";
        self
    }

    /// Replaces the resource's rows with one.
    pub fn payload(self, id: u64, resource: u64, bytes: &[u8]) -> Self {
        let rows =
            format!("VulkanSnapshotByteBuffers WHERE captureID = {id} AND resourceID = {resource}");
        self.sql(&format!("DELETE FROM {rows}")).part(id, resource, (0, 0), bytes)
    }

    pub fn part(
        self,
        id: u64,
        resource: u64,
        (sequence, offset): (i64, u64),
        bytes: &[u8],
    ) -> Self {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let row = format!("({id}, {resource}, {sequence}, {offset}, x'{hex}')");
        self.sql(&format!("INSERT INTO VulkanSnapshotByteBuffers VALUES {row}"))
    }

    fn entries(&self) -> BTreeMap<String, Vec<u8>> {
        let mut entries = self.files.clone();
        if !self.sql.is_empty() && !entries.contains_key("sdp.db") {
            let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
            let sql = format!("PRAGMA synchronous = OFF; BEGIN; {} COMMIT;", self.sql);
            Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
            entries.insert("sdp.db".to_owned(), std::fs::read(&path).unwrap());
        }
        entries
    }

    /// With the backslashes that a Windows program puts in its entry names.
    pub fn zipped(&self) -> Vec<u8> {
        self.zipped_as(|name| name.replace('/', "\\"))
    }

    pub fn zipped_as(&self, rename: impl Fn(&str) -> String) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in self.entries() {
            zip.start_file(rename(&name), SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    /// Writes `run.sdp`.
    pub fn save(&self) -> Scratch {
        let scratch = Scratch::new();
        scratch.write("run.sdp", self.zipped());
        scratch
    }

    pub fn save_unzipped(&self, scratch: &Scratch, folder: &str) {
        for (name, bytes) in self.entries() {
            scratch.write(&format!("{folder}/{name}"), bytes);
        }
    }

    #[track_caller]
    pub fn frame(&self) -> drawscope_capture::Frame {
        self.save().frame("run.sdp")
    }
}

fn header(table: &str) -> &'static str {
    HEADERS.iter().find(|(name, _)| *name == table).unwrap().1
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
