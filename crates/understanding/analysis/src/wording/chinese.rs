//! Findings in Simplified Chinese.

use super::Wording;
use super::numbers::{bytes as size, count, number, percent, time};
use crate::{Fact, Finding, Rule, Subject};

pub fn wording(finding: &Finding) -> Wording {
    let (title, advice) = rule(finding.rule);
    Wording {
        title: title.to_owned(),
        place: place(finding),
        reasons: finding.facts.iter().map(fact).collect(),
        advice: advice.to_owned(),
    }
}

fn place(finding: &Finding) -> String {
    let position = match (finding.api_id, finding.api_ids.len(), finding.pass_id) {
        (Some(id), 1, _) => format!("绘制 {id}"),
        (Some(id), draws, _) => format!("绘制 {id} 等，共 {draws} 次"),
        (None, _, Some(pass)) => format!("Pass {pass}"),
        (None, _, None) => "整帧".to_owned(),
    };
    let Subject { name, category, call } = &finding.subject;
    match (name, category.as_ref().or(call.as_ref())) {
        (Some(name), _) => format!("{name}（{position}）"),
        (None, Some(kind)) => format!("{kind}，{position}"),
        (None, None) => position,
    }
}

fn rule(rule: Rule) -> (&'static str, &'static str) {
    match rule {
        Rule::CostlyShader => (
            "片元着色器开销过高",
            "减少逐像素计算：缩短循环，把计算移到顶点着色器或查找表纹理，改用半精度，\
             或以较低分辨率绘制该效果。可用 record --replace-shader 实测修改的收益。",
        ),
        Rule::CostlyVertexShader => (
            "顶点着色器开销过高",
            "减少逐顶点计算：对所有顶点都相同的部分放到 CPU 上算，蒙皮和变形只做一次，\
             不要每个 Pass 重复。分块渲染的 GPU 会把位置计算执行两遍。",
        ),
        Rule::CostlyDispatch => {
            ("计算着色器开销过高", "减少每次调用的工作量，降低分辨率，或分摊到多帧执行。")
        }
        Rule::StalledShader => (
            "着色器大量时间在等待",
            "减少寄存器占用以容纳更多 wave：使用半精度，不展开循环，不用大的局部数组。\
             避免依赖其他采样结果的采样。",
        ),
        Rule::ReplacedShader => ("替换后的着色器更快", "确认画面差异可以接受后，把它合入应用。"),
        Rule::TextureTraffic => (
            "纹理采样拖慢了绘制",
            "为纹理生成 mipmap，使用压缩格式（ASTC 或 BC），尺寸不要超过实际显示所需。\
             减少采样次数，让采样位置更集中，并降低各向异性过滤级别。",
        ),
        Rule::DenseGeometry => (
            "三角形数量与屏幕尺寸不相称",
            "改用更简单的 LOD，使每个三角形至少覆盖 4 个像素，阴影使用更粗的网格。\
             绘制前剔除屏幕外和被遮挡的物体。",
        ),
        Rule::Overdraw => (
            "同一像素被反复绘制",
            "减少层数并缩小面积：按可见形状裁剪面片，去掉几乎透明的层，柔和的特效用半分辨率绘制。\
             不透明物体应关闭混合，由近到远绘制。",
        ),
        Rule::MemoryTraffic => (
            "内存带宽拖慢了绘制",
            "减少读写的字节数：使用更少、位宽更低的渲染目标和更小的缓冲区元素，\
             用 uniform 缓冲区代替 storage 缓冲区。图像带 storage 用途时，帧缓冲压缩可能失效。",
        ),
        Rule::Preempted => (
            "绘制被其他任务抢占",
            "它的时钟周期包含了其他任务（通常是合成器）的工作。修改之前请先重新抓帧；\
             若反复出现，请关闭悬浮层，并让这一帧更早完成。",
        ),
        Rule::UnexplainedCost => (
            "开销与像素数不相称，原因尚未证实",
            "在空闲的机器上用更长的 --measure-for 重新录制，以便通过实验确定原因。",
        ),
        Rule::NeedlessLoad => (
            "附件被无谓地加载",
            "把 loadOp 设为 CLEAR 或 DONT_CARE。在 OpenGL ES 中，先清除它或使其失效。",
        ),
        Rule::NeedlessStore => (
            "附件写回后从未被读取",
            "把 storeOp 设为 DONT_CARE，并将图像设为 transient，使其只留在片上内存中。\
             在 OpenGL ES 中，在最后一次绘制后调用 glInvalidateFramebuffer。",
        ),
        Rule::UnusedAttachment => (
            "深度缓冲已绑定但未被使用",
            "把它从该 Pass 中移除，或改用 LOAD_OP_NONE 和 STORE_OP_NONE。",
        ),
        Rule::MergeablePasses => (
            "多个 Pass 可以合并",
            "把这些绘制录制到同一个 Render Pass 中，使附件一直留在片上内存里。",
        ),
        Rule::UnreadOutput => {
            ("该 Pass 的输出无人读取", "除非后续帧会用到它的结果，否则跳过该 Pass。")
        }
        Rule::NoPixels => ("绘制没有覆盖任何像素", "在 CPU 上用视锥剔除和遮挡剔除去掉它们。"),
        Rule::UncompressedTexture => {
            ("纹理未压缩", "使用 ASTC 或 ETC2 压缩（桌面端用 BC），体积可降到四分之一或更小。")
        }
        Rule::UnmippedTexture => {
            ("缩小显示的纹理没有 mipmap", "生成 mipmap，并确保图像视图和采样器会使用它们。")
        }
        Rule::SubPixelTriangles => (
            "三角形小于一个像素",
            "在这个距离上切换到更简单的 LOD，使每个三角形至少覆盖 4 个像素。",
        ),
        Rule::FatVertices => (
            "顶点数据过大",
            "压缩顶点：UV 用半精度浮点，法线和切线用 10 位，颜色用 8 位。\
             把位置放进单独的顶点流，分块（binning）和阴影只需读取它。",
        ),
        Rule::FullPrecision => (
            "高开销着色器全程使用全精度",
            "颜色、法线和光照改用 mediump 或 half，移动 GPU 上最多可快一倍。\
             位置、深度和 UV 保持全精度。",
        ),
        Rule::SpilledRegisters => (
            "着色器把数据存入了内存",
            "局部数组只用常量索引，并减少同时存活的变量：改用 mediump、少展开循环，或拆分着色器。",
        ),
        Rule::ManyRegisters => (
            "着色器占用寄存器过多",
            "每个核心能容纳的 wave 很少，纹理和内存的等待无法被隐藏。\
             改用 mediump、少展开循环，并在临近使用处再读取数据。",
        ),
        Rule::LateDepth => (
            "着色器使 Early-Z 失效",
            "不需要 discard 或深度输出的材质，改用不含它们的变体；确实需要的，\
             放在其他不透明物体之后绘制。",
        ),
        Rule::TinyDraws => ("大量细碎的绘制", "把它们合并到一个顶点缓冲区，或改用实例化绘制。"),
    }
}

fn fact(fact: &Fact) -> String {
    match *fact {
        Fact::CostShare { share } => format!("占整帧的 {}。", percent(share)),
        Fact::ShadingTime { ns } => format!("与纯色着色器相比，着色耗时 {}。", time(ns)),
        Fact::IncludesTextures => "其中包含纹理采样，这部分无法单独计时。".into(),
        Fact::TextureTime { ns } => {
            format!("所有采样都读取同一个纹素时，该 Pass 快了 {}。", time(ns))
        }
        Fact::GeometryTime { ns } => format!("裁掉全部像素后，仍然耗时 {}。", time(ns)),
        Fact::PixelTime { ns } => format!("裁掉全部像素后，该 Pass 快了 {}。", time(ns)),
        Fact::FragmentCost { ratio } => {
            format!("平均到每个片元，是本帧普通片元开销的 {} 倍。", number(ratio))
        }
        Fact::VertexCost { ratio } => {
            format!("每个顶点的开销相当于 {} 个普通片元。", number(ratio))
        }
        Fact::InvocationCost { ratio } => {
            format!("每次调用的开销相当于 {} 个普通片元。", number(ratio))
        }
        Fact::FillCost { ratio } => format!("着色开销至少是填充同样像素的 {} 倍。", number(ratio)),
        Fact::Instructions { count: n } => {
            format!("着色器有 {} 条运算和纹理指令。", count(n.into()))
        }
        Fact::Triangles { count: n, pixels_each } => {
            format!("共 {} 个三角形，平均每个只画出 {} 个像素。", count(n), number(pixels_each))
        }
        Fact::Vertices { count: n, ratio } => {
            format!("处理了 {} 个顶点，是所在 Pass 中位数的 {} 倍。", count(n), number(ratio))
        }
        Fact::Layers { layers } => format!("它覆盖的每个像素平均被绘制 {} 次。", number(layers)),
        Fact::TargetLayers { layers } => {
            format!("绘制量足以把整个渲染目标覆盖 {} 遍。", number(layers))
        }
        Fact::UncoversOthers => "裁掉它会露出其他绘制，因此实际收益可能更大。".into(),
        Fact::Untested => "针对它的实验没有运行，或噪声太大而无法判断。".into(),
        Fact::RestOfGroup => "同一管线中已单独列出的绘制不计入此项。".into(),
        Fact::Replacement { ref file } => format!("用 {file} 替换原着色器后对该 Pass 计时。"),
        Fact::ImageDifference { changed_share, max_difference } => format!(
            "{} 的像素发生变化，最大差异为通道范围的 {}。",
            percent(changed_share),
            percent(max_difference)
        ),
        Fact::Counter { ref name, value } => format!("计数器 {name} 为 {}。", number(value)),
        Fact::ClocksEach { clocks } => {
            format!("着色器每执行一次，运算耗费 {} 个时钟周期。", number(clocks))
        }
        Fact::BytesPerFragment { bytes } => format!("计数器显示每个片元读写 {}。", size(bytes)),
        Fact::Preemptions { count: n } => format!("执行期间被抢占 {} 次。", count(n)),
        Fact::Image { id, ref name, ref format, width, height } => {
            let name = name.clone().or(id.map(|id| format!("图像 {id}")));
            format!("{}：{width}×{height}，{format}。", name.as_deref().unwrap_or("该图像"))
        }
        Fact::Traffic { bytes } => {
            format!("在分块渲染的 GPU 上，每帧因此最多搬运 {}。", size(bytes))
        }
        Fact::PassOverhead { ns } => format!(
            "在此 GPU 上，该 Pass 的加载、清除和写回共耗时 {}，收益不会超过这个值。",
            time(ns)
        ),
        Fact::LoadsOverwritten => "第一次绘制就覆盖了加载进来的全部像素。".into(),
        Fact::LoadsUndefined => "之前的 Pass 没有写回它，加载到的内容是未定义的。".into(),
        Fact::LoadsCleared => "它先被单独的命令清除，随后又被加载。".into(),
        Fact::NeverRead => "本帧中没有任何操作采样、加载、复制或显示这个结果。".into(),
        Fact::NeverTested => "它被加载了，但该 Pass 中没有绘制测试或写入它。".into(),
        Fact::SameAttachments { first_pass, passes } => {
            format!("从 Pass {first_pass} 起，连续 {passes} 个 Pass 写回又重新加载相同的附件。")
        }
        Fact::NoSamples { draws } => {
            format!("{} 次绘制位于屏幕外、背向相机或被完全遮挡。", count(draws.into()))
        }
        Fact::TextureBytes { bytes } => format!("它没有压缩，最大一级占用 {}。", size(bytes)),
        Fact::Minified { texels_per_pixel } => format!(
            "采样时没有使用 mipmap，每个绘制的像素对应 {} 个纹素。",
            number(texels_per_pixel)
        ),
        Fact::VertexBytes { each, total } => {
            format!("每个顶点占 {}，每帧合计 {}。", size(each), size(total))
        }
        Fact::HalfPrecision { share } => format!("浮点运算中只有 {} 使用半精度。", percent(share)),
        Fact::MachineCode {
            stage,
            instructions,
            arithmetic,
            transcendental,
            texture,
            idle_cycles,
        } => {
            let [all, arithmetic, transcendental, texture] =
                [instructions, arithmetic, transcendental, texture].map(count);
            let idle = idle_cycles.map(|it| format!("其中空转 {} 个周期。", count(it)));
            format!(
                "{stage} 着色器编译为 {all} 条指令：算术 {arithmetic} 条，\
                 超越函数 {transcendental} 条，纹理 {texture} 条。{}",
                idle.unwrap_or_default()
            )
        }
        Fact::PrivateMemory { stage, accesses } => {
            let accesses = accesses.map(|it| format!("，共有 {} 条读写指令", count(it)));
            format!("{stage} 着色器使用了私有内存{}。", accesses.unwrap_or_default())
        }
        Fact::Registers { stage, count: n, waves } => {
            let waves = waves.map(|it| format!("，每个核心只能容纳 {} 个 wave", count(it)));
            format!("{stage} 着色器需要 {} 个寄存器{}。", count(n), waves.unwrap_or_default())
        }
        Fact::Discards => "着色器可能 discard，而该绘制会写入深度。".into(),
        Fact::WritesDepth => "着色器自行写入深度。".into(),
        Fact::MoreLikeIt { count: n } => format!("另有 {n} 处开销更小的同类问题未列出。"),
        Fact::SmallDraws { draws, vertices_each } => format!(
            "{} 次绘制共用一条管线，平均每次只有 {} 个顶点。",
            count(draws.into()),
            number(vertices_each)
        ),
    }
}
